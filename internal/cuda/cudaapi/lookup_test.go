package cudaapi

import (
	"fmt"
	"slices"
	"testing"
)

func firstName(rows []*Call) string {
	if len(rows) == 0 {
		return ""
	}
	return rows[0].Name
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"cudaMemcpy":                  "cudaMemcpy",
		"cub::DeviceReduce::Sum":      "cub::DeviceReduce::Sum",
		"cub::DeviceFor::Bulk":        "cub::DeviceFor::*",
		"cusolverDnDsygvd":            "cusolverDn*",
		"cusolverDnDsygvd_bufferSize": "cusolverDn*_bufferSize",
		"cusolverDnXgetrf_bufferSize": "cusolverDnX*_bufferSize",
		"cudnnRNNBackwardData_v8":     "cudnn*Backward*",
		"cudaCheck":                   "",
		"cublasCheck":                 "",
		"cublasHandle_t":              "",
		"sort":                        "",
		"enqueueV2":                   "",
		"":                            "",
	} {
		if got := firstName(Lookup(name)); got != want {
			t.Errorf("Lookup(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestLookupSuffix(t *testing.T) {
	for written, want := range map[string]string{
		"sort":                      "std::sort",
		"copy":                      "std::copy",
		"sort_by_key":               "thrust::sort_by_key",
		"thrust::sort":              "thrust::sort",
		"::thrust::sort":            "thrust::sort",
		"steady_clock::now":         "std::chrono::steady_clock::now",
		"chrono::steady_clock::now": "std::chrono::steady_clock::now",
		"DeviceReduce::Sum":         "cub::DeviceReduce::Sum",
		"DeviceFor::Bulk":           "cub::DeviceFor::*",
		"update_host":               "raft::update_host",
		"std::memcpy":               "memcpy",
		"::memcpy":                  "memcpy",
		"now":                       "",
		"Sum":                       "",
		"::sort":                    "",
		"boost::sort":               "",
		"std::sort_by_key":          "",
		"DeviceMemory::allocate":    "",
	} {
		if got := firstName(LookupSuffix(written)); got != want {
			t.Errorf("LookupSuffix(%q) = %q, want %q", written, got, want)
		}
	}
	if got := len(LookupSuffix("transform")); got != len(Lookup("std::transform")) {
		t.Errorf("transform has %d overloads, want all of std::transform's", got)
	}
}

func TestMethodsAndFunctionsAreApart(t *testing.T) {
	if rows := LookupMethod("read"); len(rows) != 1 || !rows[0].Has(Method) {
		t.Errorf("LookupMethod(read) = %v", rows)
	}
	if rows := Lookup("read"); len(rows) != 1 || rows[0].Has(Method) {
		t.Errorf("Lookup(read) = %v", rows)
	}
	if rows := LookupMethod("memcpy"); rows != nil {
		t.Errorf("LookupMethod(memcpy) = %v", rows)
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		name      string
		arguments int
		want      string
	}{
		{"cudaMallocAsync", 3, "[out bytes stream]"},
		{"cudaMallocAsync", 4, "[out bytes _ stream]"},
		{"cudaMallocAsync", 9, "[out bytes _ stream]"},
		{"cudaMemPrefetchAsync", 3, "[dst bytes _ stream]"},
		{"thrust::transform", 5, "[policy r end w fn]"},
		{"thrust::transform", 6, "[policy r end r w fn]"},
		{"cusolverDnSpotrf_bufferSize", 6, "[_ _ _ _ _ out]"},
		{"cusolverDnSpotrf_bufferSize", 0, "[out]"},
		{"cufftGetVersion", 1, "[out]"},
	} {
		if got := fmt.Sprint(Choose(Lookup(c.name), c.arguments).Params); got != c.want {
			t.Errorf("%s with %d arguments: %s, want %s", c.name, c.arguments, got, c.want)
		}
	}
	if row := Choose(nil, 1); row != nil {
		t.Errorf("Choose(nil) = %v", row)
	}
}

func TestHasAndIndex(t *testing.T) {
	row := Lookup("cudaMemcpy")[0]
	if !row.Has(Blocks) || row.Has(Library) || row.Index(Src) != 1 || row.Index(Stream) != -1 {
		t.Errorf("cudaMemcpy = %v", row)
	}
}

func TestExpandBraces(t *testing.T) {
	if got, want := expandBraces("a{S,D}b{,_v2}"), []string{"aSb", "aSb_v2", "aDb", "aDb_v2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPatternPiecesDoNotOverlap(t *testing.T) {
	for name, want := range map[string]bool{"abbccd": true, "abXbcYcd": true, "abcd": false, "abbcd": false, "ab": false} {
		if got := matches([]string{"ab", "bc", "cd"}, name); got != want {
			t.Errorf("ab*bc*cd on %s = %v", name, got)
		}
	}
}

func TestChooseBy(t *testing.T) {
	rows := Lookup("cub::DeviceScan::ExclusiveSum")
	for want, args := range map[string][]Sort{
		"[scratch out rw count stream _]":  {Address, Number, Address, Number, StreamSort},
		"[scratch out r w count stream _]": {Address, Number, Address, Address, Number},
		"[r w count stream]":               {Address, Address, Number, Object},
		"[scratch out ...]":                {Address, Number, AnySort, AnySort, AnySort},
	} {
		if got := fmt.Sprint(ChooseBy(rows, args).Params); got != want {
			t.Errorf("%v: %s, want %s", args, got, want)
		}
	}
}
