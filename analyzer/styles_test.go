package analyzer_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// A style is one way to write a random program. What it leaves empty is written plainly.
type style struct {
	name                  string
	preamble              string
	stream, event, buffer string            // formats of an index
	declarations          string            // in place of one variable for each
	owning                bool              // those declarations also create everything
	statements            map[action]string // with $S, $E, $TO, $FROM and $KIND for the step's operands
	layout                func(source) testtool.Files
	choose                func(step) string // a statement for this very step, or ""
	oracle                func([]step) verdict
}

// source is a program's text in parts.
type source struct {
	head, declarations, setUp string
	steps                     []string
}

const kernel = `constexpr int N = 256;
constexpr size_t BYTES = N * sizeof(float);
static __global__ void work(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + 1;
}
`

var plainStatements = map[action]string{
	launch:       "work<<<N / 64, 64, 0, $S>>>($TO, $FROM, N);",
	copyAsync:    "cudaMemcpyAsync($TO, $FROM, BYTES, $KIND, $S);",
	copyBlocking: "cudaMemcpy($TO, $FROM, BYTES, $KIND);",
	setAsync:     "cudaMemsetAsync($TO, 0, BYTES, $S);",
	setBlocking:  "cudaMemset($TO, 0, BYTES);",
	record:       "cudaEventRecord($E, $S);",
	waitEvent:    "cudaStreamWaitEvent($S, $E, 0);",
	syncStream:   "cudaStreamSynchronize($S);",
	pollStream:   "while (cudaStreamQuery($S) == cudaErrorNotReady) {}",
	syncEvent:    "cudaEventSynchronize($E);",
	pollEvent:    "while (cudaEventQuery($E) != cudaSuccess) {}",
	syncDevice:   "cudaDeviceSynchronize();",
	freeScratch:  "{ void *scratch; cudaMalloc(&scratch, 16); cudaFree(scratch); }",
	hostRead:     `printf("%f", $FROM[7]);`,
	hostWrite:    "$TO[3] = 1;",
}

var styles = []style{
	{name: "plain"},
	{name: "renamed", stream: "event%d", event: "host_%d", buffer: "synced_stream%d"},
	{
		name: "macros",
		preamble: `#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { puts(#call); exit(1); } } while (0)
#define RT(name, ...) CHECK(cuda##name(__VA_ARGS__))
#define LAUNCH(kernel, s, ...) { kernel<<<N / 64, 64, 0, s>>>(__VA_ARGS__); RT(GetLastError); }
#define EACH(i) for (int i = 0; i < N; i++)
`,
		statements: map[action]string{
			launch: "LAUNCH(work, $S, $TO, $FROM, N)", copyAsync: "RT(MemcpyAsync, $TO, $FROM, BYTES, $KIND, $S);",
			copyBlocking: "CHECK(cudaMemcpy($TO, $FROM, BYTES, $KIND));", record: "RT(EventRecord, $E, $S);",
			syncStream: "RT(StreamSynchronize, $S);", syncDevice: "RT(DeviceSynchronize);",
			hostRead: "EACH(i) if ($FROM[i] < 0) exit(2);", hostWrite: "EACH(i) $TO[i] = i;",
		},
	},
	{
		name: "helpers",
		preamble: `static void ok(cudaError_t status) { if (status) throw std::runtime_error("failed"); }
static void run(const float *in, float *out, cudaStream_t s = 0) { dim3 grid((N + 63) / 64); work<<<grid, dim3(64), 0, s>>>(out, in, N); }
static void transfer(void *to, const void *from, cudaStream_t s, bool blocking) {
  ok(blocking ? cudaMemcpy(to, from, BYTES, cudaMemcpyDefault) : cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, s));
}
static void settle(cudaStream_t s) { ok(cudaStreamSynchronize(s)); }
static void settle(cudaEvent_t e) { ok(cudaEventSynchronize(e)); }
static bool busy(cudaEvent_t e) { return cudaEventQuery(e) == cudaErrorNotReady; }
static float sum(const float *p, int n) { float total = 0; while (n--) total += *p++; return total; }
`,
		statements: map[action]string{
			launch: "run($FROM, $TO, $S);", copyAsync: "transfer($TO, $FROM, $S, false);", copyBlocking: "transfer($TO, $FROM, nullptr, true);",
			syncStream: "settle(cudaStream_t($S));", syncEvent: "settle($E);", pollEvent: "while (busy($E)) usleep(1);",
			hostRead: "sum($FROM, N);", hostWrite: "memset($TO, 0, BYTES);",
		},
	},
	{
		name: "templates",
		preamble: `template <class F> __global__ void each(int n, F f) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) f(i);
}
template <class T> void apply(cudaStream_t s, T *out, const T *in) { each<<<2, 32, 0, s>>>(N, [=] __device__(int i) { out[i] = in[i]; }); }
template <bool Async, class... Rest> void transfer(Rest... rest) {
  if constexpr (Async) cudaMemcpyAsync(rest...); else cudaMemcpy(rest...);
}
template <class F> void now(F &&f) { f(); }
`,
		statements: map[action]string{
			launch: "apply($S, $TO, $FROM);", copyAsync: "transfer<true>($TO, $FROM, BYTES, $KIND, $S);", copyBlocking: "transfer<false>($TO, $FROM, BYTES, $KIND);",
			hostRead: "std::accumulate($FROM, $FROM + N, 0.0f);", hostWrite: "std::fill_n($TO, N, 0.0f);",
		},
		layout: func(s source) testtool.Files {
			for i, text := range s.steps {
				s.steps[i] = fmt.Sprintf([]string{"now([&] { %s });", "{ std::function<void()> f = [=]() { %s }; f(); }", "[&](auto) { %s }(0);"}[i%3], text)
			}
			return inMain(s)
		},
	},
	{
		name: "containers", stream: "streams[%d]", event: "events.at(%d)", buffer: "data[%d].p",
		preamble:     "struct Slot { float *p; };\n",
		declarations: "std::vector<cudaStream_t> streams(6);\nstd::array<cudaEvent_t, 2> events;\nSlot *data = new Slot[7];\n",
	},
	{
		name: "owners", stream: "s%d", buffer: "b%d.get()", event: "*e%d", owning: true,
		preamble: `struct Stream {
  explicit Stream(unsigned flags) { cudaStreamCreateWithFlags(&raw, flags); }
  ~Stream() { cudaStreamDestroy(raw); }
  operator cudaStream_t() const { return raw; }
  cudaStream_t raw;
};
struct Event {
  Event() { cudaEventCreateWithFlags(&raw, cudaEventDisableTiming); }
  operator cudaEvent_t() const { return raw; }
  cudaEvent_t raw;
};
struct Memory { float *get() const { return p; } float *p = nullptr; };
struct Device : Memory { Device() { cudaMalloc(&p, BYTES); } ~Device() { cudaFree(p); } };
struct Pinned : Memory { Pinned() { cudaHostAlloc(&p, BYTES, 0); } ~Pinned() { cudaFreeHost(p); } };
struct Managed : Memory { Managed() { cudaMallocManaged(&p, BYTES); } ~Managed() { cudaFree(p); } };
struct Joined { cudaStream_t s; ~Joined() { cudaStreamSynchronize(s); } };
`,
		declarations: `Stream s2(cudaStreamDefault), s3{0}, s4(cudaStreamNonBlocking), s5{cudaStreamNonBlocking};
auto e0 = std::make_unique<Event>();
auto e1 = std::make_shared<Event>();
Device b0, b1, b2;
Pinned b3, b4;
Managed b5;
std::unique_ptr<float[]> b6(new float[N]);
`,
		statements: map[action]string{freeScratch: "Device();", syncStream: "{ Joined guard{$S}; }"},
	},
	{name: "class", stream: "stream%d_", layout: inClass},
	{name: "files", layout: overFiles},
	{
		name: "hip", oracle: hipOracle, layout: inHIP,
		statements: map[action]string{launch: "hipLaunchKernelGGL(HIP_KERNEL_NAME(work), dim3(N / 64), dim3(64), 0, $S, $TO, $FROM, N);"},
	},
	{
		name: "pytorch", buffer: "t%d.data_ptr<float>()", owning: true, choose: tensorStatement,
		preamble: `static at::cuda::CUDAStream made() { cudaStream_t s; cudaStreamCreate(&s); return at::cuda::getStreamFromExternal(s, 0); }
static float *shared() { float *p; cudaMallocManaged(&p, BYTES); return p; }
`,
		declarations: `auto s0 = at::cuda::getDefaultCUDAStream(), s1 = at::cuda::getStreamFromExternal(cudaStreamPerThread, 0), s2 = made(), s3 = made();
c10::cuda::CUDAStream s4 = at::cuda::getStreamFromPool(), s5 = c10::cuda::getStreamFromPool(true, 0);
at::cuda::CUDAEvent e0, e1;
auto on_device = torch::TensorOptions().dtype(torch::kFloat).device(torch::kCUDA, 0);
torch::Tensor t0 = torch::empty({N}, on_device), t1 = at::empty_like(t0), t2 = t1.new_empty({N});
auto t3 = torch::empty({N}, torch::dtype(torch::kFloat).pinned_memory(true)), t4 = torch::empty({N}).pin_memory();
auto t5 = torch::from_blob(shared(), {N}, on_device), t6 = torch::empty({N}, torch::kFloat);
`,
		layout: func(s source) testtool.Files {
			s.steps = append(s.steps, "torch::cuda::synchronize();")
			return inMain(s)
		},
	},
}

// tensorStatement writes a step with PyTorch's own calls, where one of them does the same.
func tensorStatement(s step) string {
	under := func(format string, operands ...any) string {
		return fmt.Sprintf("{ c10::cuda::CUDAStreamGuard guard(s%d); %s; }", s.stream, fmt.Sprintf(format, operands...))
	}
	switch s.action {
	case launch:
		if buffers[s.to] != pinned && buffers[s.from] != pinned {
			return under("at::add_out(t%d, t%d, 1)", s.to, s.from)
		}
		return under("work<<<N / 64, 64, 0, at::cuda::getCurrentCUDAStream()>>>($TO, $FROM, N)")
	case copyAsync:
		if buffers[s.to] == device || buffers[s.from] == device {
			return under("t%d.copy_(t%d, true)", s.to, s.from)
		}
	case setAsync:
		if buffers[s.to] != pinned {
			return under("t%d.zero_()", s.to)
		}
	case record:
		return under("$E.record()")
	case waitEvent:
		return fmt.Sprintf("$E.block(s%d);", s.stream)
	case syncStream:
		return fmt.Sprintf("s%d.synchronize();", s.stream)
	case pollStream:
		return fmt.Sprintf("while (!s%d.query()) {}", s.stream)
	case syncEvent:
		return "$E.synchronize();"
	case pollEvent:
		return "while (!$E.query()) {}"
	}
	return ""
}

func inHIP(s source) testtool.Files {
	return testtool.Files{"main.hip": strings.NewReplacer("cudaMallocHost", "hipHostMalloc", "cuda", "hip").Replace(inMain(s)["main.cu"])}
}

func inMain(s source) testtool.Files {
	return testtool.Files{"main.cu": s.head + "int main() {\n" + s.declarations + s.setUp + strings.Join(s.steps, "\n") + "\n}\n"}
}

// inClass has no main, so that only the constructor says what the fields hold.
func inClass(s source) testtool.Files {
	var prototypes, methods, calls string
	for i, text := range s.steps {
		prototypes += fmt.Sprintf("void step%d();\n", i)
		methods += fmt.Sprintf("void Job::step%d() { %s }\n", i, text)
		calls += fmt.Sprintf("step%d();\n", i)
	}
	return testtool.Files{
		"job.h":  s.head + "namespace app { class Job {\npublic:\nJob();\nvoid run();\nprivate:\n" + prototypes + s.declarations + "}; }\n",
		"job.cu": "#include \"job.h\"\nnamespace app {\nJob::Job() {\n" + s.setUp + "}\n" + methods + "}\nvoid app::Job::run() {\n" + calls + "cudaDeviceSynchronize(); // a second call must not meet this one's work\n}\n",
	}
}

func overFiles(s source) testtool.Files {
	const include = "#include \"state.h\"\n"
	files := testtool.Files{"state.h": s.head + "namespace state {\n", "main.cpp": include + "int main() {\nset_up();\n"}
	for line := range strings.Lines(s.declarations) {
		files["state.h"] += "extern " + line
	}
	files["state.h"] += "}\nusing namespace state;\nvoid set_up();\n"
	files["state.cu"] = include + "namespace state {\n" + s.declarations + "}\nvoid set_up() {\n" + s.setUp + "}\n"
	for i, text := range s.steps {
		path := fmt.Sprintf("part%d.cu", i%3)
		files["state.h"] += fmt.Sprintf("void step%d();\n", i)
		files[path] = cmp.Or(files[path], include) + fmt.Sprintf("void step%d() { %s }\n", i, text)
		files["main.cpp"] += fmt.Sprintf("step%d();\n", i)
	}
	files["main.cpp"] += "}\n"
	return files
}

func (st *style) streamName(i int) string {
	if i < blockingA {
		return []string{"0", "cudaStreamPerThread"}[i]
	}
	return fmt.Sprintf(cmp.Or(st.stream, "s%d"), i)
}

func (st *style) eventName(i int) string  { return fmt.Sprintf(cmp.Or(st.event, "e%d"), i) }
func (st *style) bufferName(i int) string { return fmt.Sprintf(cmp.Or(st.buffer, "b%d"), i) }

func (st *style) resources() (declarations, setUp string) {
	add := func(kind, name, creation string) {
		declarations += kind + name + ";\n"
		setUp += fmt.Sprintf(creation, name) + ";\n"
	}
	for i := blockingA; i < streamCount; i++ {
		add("cudaStream_t ", st.streamName(i), []string{"cudaStreamCreate(&%s)", "cudaStreamCreateWithFlags(&%s, cudaStreamNonBlocking)"}[i/nonBlockingA])
	}
	for i := range eventCount {
		add("cudaEvent_t ", st.eventName(i), "cudaEventCreate(&%s)")
	}
	for i, kind := range buffers {
		add("float *", st.bufferName(i), []string{"cudaMalloc(&%s, BYTES)", "cudaMallocHost(&%s, BYTES)", "cudaMallocManaged(&%s, BYTES)", "%s = (float *)malloc(BYTES)"}[kind])
	}
	if st.owning {
		setUp = ""
	}
	return cmp.Or(st.declarations, declarations), setUp
}

func copyKind(s step) string {
	if s.to == none || s.from == none || buffers[s.to] == managed || buffers[s.from] == managed {
		return "cudaMemcpyDefault"
	}
	side := map[bool]string{true: "Device", false: "Host"}
	return "cudaMemcpy" + side[buffers[s.from] == device] + "To" + side[buffers[s.to] == device]
}

func (st *style) render(program []step) testtool.Files {
	text := source{head: kernel + st.preamble}
	text.declarations, text.setUp = st.resources()
	for _, s := range program {
		operands := strings.NewReplacer("$S", st.streamName(s.stream), "$E", st.eventName(s.event),
			"$TO", st.bufferName(s.to), "$FROM", st.bufferName(s.from), "$KIND", copyKind(s))
		statement := cmp.Or(st.statements[s.action], plainStatements[s.action])
		if st.choose != nil {
			statement = cmp.Or(st.choose(s), statement)
		}
		text.steps = append(text.steps, operands.Replace(statement))
	}
	if st.layout == nil {
		return inMain(text)
	}
	return st.layout(text)
}
