package overlap

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/cudalint/cudalint/internal/base/savedfile"
)

// Profile is what copies and calls cost on one device in one host.
type Profile struct {
	Format       int       `toml:"format"`
	Name         string    `toml:"name"`
	Measured     bool      `toml:"measured"`
	Origin       string    `toml:"origin"`
	CopyEngines  int       `toml:"copy_engines"`
	StagingBytes Bytes     `toml:"staging_bytes"` // from this size on, an async upload from pageable memory waits for its stream
	Copies       CopyTimes `toml:"copy_us"`
	Calls        CallTimes `toml:"call_us"`
}

// CopyTimes holds, for each size in Bytes, the time from the call to the end of a wait for the copy.
type CopyTimes struct {
	Bytes            []Bytes  `toml:"bytes"`
	UploadPinned     []Micros `toml:"upload_pinned"`
	UploadPageable   []Micros `toml:"upload_pageable"`
	DownloadPinned   []Micros `toml:"download_pinned"`
	DownloadPageable []Micros `toml:"download_pageable"`
	OnDevice         []Micros `toml:"on_device"`
	BothWays         Micros   `toml:"both_ways"` // the largest size, pinned, up and down at once
}

// CallTimes holds what calls cost the host.
type CallTimes struct {
	Launch                Micros `toml:"launch"`
	LaunchAndWait         Micros `toml:"launch_and_wait"`
	IdleWait              Micros `toml:"idle_wait"`
	DeviceAllocation      Micros `toml:"device_allocation"`        // with its release
	PinnedAllocationPerMB Micros `toml:"pinned_allocation_per_mb"` // likewise
}

// DefaultDevice names the profile that is used when none is chosen.
const DefaultDevice = "h100"

const profileFormat = 1

//go:embed profiles/*.toml
var builtIn embed.FS

// CalibrationProgram is the CUDA program whose output is a profile of the device that runs it.
//
//go:embed calibrate.cu
var CalibrationProgram string

// Devices returns the names of the built-in profiles, sorted.
func Devices() []string {
	entries, _ := builtIn.ReadDir("profiles") // embedded, so it cannot fail
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".toml")
	}
	return names
}

var defaultProfile = sync.OnceValue(func() *Profile {
	profile, err := LoadProfile(DefaultDevice)
	if err != nil {
		panic(err)
	}
	return profile
})

// LoadProfile returns the built-in profile of that name, or else reads a file.
func LoadProfile(nameOrPath string) (*Profile, error) {
	saved, err := builtIn.ReadFile("profiles/" + strings.ToLower(nameOrPath) + ".toml")
	if err != nil {
		saved, err = savedfile.Read(nameOrPath)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("device %q is neither a file nor one of %s", nameOrPath, strings.Join(Devices(), ", "))
	}
	var profile *Profile
	if err == nil {
		profile, err = parseProfile(saved)
	}
	if err != nil {
		return nil, fmt.Errorf("device profile %q: %w", nameOrPath, savedfile.Cause(err))
	}
	return profile, nil
}

func parseProfile(saved []byte) (*Profile, error) {
	text := savedfile.Text(saved) // PowerShell redirects output as UTF-16

	// The version comes first, since another format may have other keys.
	var header struct{ Format int }
	if err := toml.Unmarshal(text, &header); err != nil {
		return nil, withLine(err)
	}
	if header.Format == 0 {
		return nil, errors.New("`format` is missing; a profile is the output of the program that `cudalint calibrate` writes")
	}
	if header.Format != profileFormat {
		return nil, fmt.Errorf("it has format %d, and this cudalint reads format %d", header.Format, profileFormat)
	}
	profile := new(Profile)
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(profile); err != nil {
		return nil, withLine(err)
	}
	return profile, profile.validate()
}

func withLine(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

func (p *Profile) validate() error {
	sizes := p.Copies.Bytes
	switch {
	case p.Name == "":
		return errors.New("`name` is missing")
	case p.CopyEngines < 1:
		return errors.New("`copy_engines` must be at least 1")
	case p.StagingBytes < 1:
		return errors.New("`staging_bytes` must be positive")
	case len(sizes) < 2:
		return errors.New("`copy_us.bytes` needs at least two sizes")
	}
	for i, size := range sizes {
		if size < 1 || i > 0 && size <= sizes[i-1] {
			return errors.New("`copy_us.bytes` must be positive and increasing")
		}
	}
	for _, field := range []struct {
		key   string
		times []Micros
		count int
	}{
		{"copy_us.upload_pinned", p.Copies.UploadPinned, len(sizes)},
		{"copy_us.upload_pageable", p.Copies.UploadPageable, len(sizes)},
		{"copy_us.download_pinned", p.Copies.DownloadPinned, len(sizes)},
		{"copy_us.download_pageable", p.Copies.DownloadPageable, len(sizes)},
		{"copy_us.on_device", p.Copies.OnDevice, len(sizes)},
		{"copy_us.both_ways", []Micros{p.Copies.BothWays}, 1},
		{"call_us.launch", []Micros{p.Calls.Launch}, 1},
		{"call_us.launch_and_wait", []Micros{p.Calls.LaunchAndWait}, 1},
		{"call_us.idle_wait", []Micros{p.Calls.IdleWait}, 1},
		{"call_us.device_allocation", []Micros{p.Calls.DeviceAllocation}, 1},
		{"call_us.pinned_allocation_per_mb", []Micros{p.Calls.PinnedAllocationPerMB}, 1},
	} {
		if len(field.times) != field.count {
			return fmt.Errorf("`%s` has %d times for %d sizes", field.key, len(field.times), field.count)
		}
		for _, t := range field.times {
			if t <= 0 || t > 1e12 || math.IsNaN(float64(t)) {
				return fmt.Errorf("`%s` is missing, or is not a positive time", field.key)
			}
		}
	}
	return nil
}

// Title names the device for a message, and says so if its figures were not measured.
func (p *Profile) Title() string {
	if p.Measured {
		return p.Name
	}
	return p.Name + " (unmeasured)"
}
