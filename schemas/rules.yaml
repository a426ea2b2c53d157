# Every name pattern and threshold that the analysis uses. This file is compiled in.
#
# To extend it, write the same keys in $XDG_CONFIG_HOME/dlperf-tui/rules.yaml or in a file given with
# --rules. Your patterns are tried before these, and your thresholds replace these.
#
# A pattern is a shell glob (* ? [abc]) that must match the whole name. Case matters, except under
# `categories`. Where a key holds a list of groups, the first group that matches wins.

# Annotations that are one call of a network. Python frames never are.
predict_functions:
  - "*_predict"
  - "predict"
  - "forward"
  - "*.forward"
  - "infer"
  - "inference"
  - "ExecutionContext::enqueue*"

# Module classes that are not networks, and hold none, even when they are outermost.
losses: ["*Loss", "*Criterion"]

# Module classes that are matrix products, whatever `categories` makes of their names. Conv1D is Hugging Face's.
matmul_modules: ["Conv1D"]

# Ranges that run the backward pass. Nothing inside one is a predict function.
backward:
  ["autograd::engine::evaluate_function*", "torch::autograd::*", "*Backward", "*Backward[0-9]", "backward",
   "*.backward"]

# Ranges that update the weights. Each is a layer, named by the text after "#".
optimizer: ["Optimizer.step#*", "Optimizer.zero_grad#*", "optimizer", "optimizer.step", "optimizer_step"]

# Ranges that build, load or free a network. Each is one layer of type Set-up, and holds no predict function.
setup:
  ["#initFcn#*", "#fcn#*_initialize#*", "#fcn#*_terminate#*", "myelinGraphDeserializeBinary",
   "myelinGraphLoad*", "myelinGraphUnload*"]

# Ranges that are one iteration each. Their loop is named by the text before "#". The second is an ITT frame.
iterations: ["ProfilerStep#*", "*#frame"]

# Annotations that name one of a network's blocks. What repeats with another of them each time is not a step.
numbered_layers: ["*[Ll]ayer[ ._][0-9]*", "*layers.[0-9]*", "*block.[0-9]*", "*blocks.[0-9]*", "*.h.[0-9]*"]

# Annotations that are framework operators.
operators: ["aten::*"]

# A trace's own operator events are layers if they have a namespace, apart from these.
operator_wrappers: ["autograd::*", "torch::*", "torch.*", "*profiler::*"]

# NVTX and ITT domains whose ranges are layers.
engine_domains: ["TensorRT"]
library_domains: ["cuDNN", "cuBLAS", "dnnl::primitive::execute"]

# Ranges in a library's domain that are not layers.
library_housekeeping:
  ["cu*Create*", "cu*Destroy*", "cu*Get*", "cu*Finalize", "cu*Init*", "cublas*Set*", "cudnnSet*Descriptor*",
   "cudnnSetStream", "cudnnSetConvolution*", "cudnnBackendSet*"]

# Kernels whose time is communication, not compute.
communication_kernels: ["*nccl*", "*rccl*", "*cross_device_reduce*"]

# Ranges that end together on all ranks. Like communication kernels, they show how machines' clocks differ.
blocking_collectives:
  ["gloo:all_reduce", "gloo:all_gather", "gloo:all_to_all", "gloo:barrier", "MPI_Allreduce", "MPI_Allgather*",
   "MPI_Alltoall*", "MPI_Barrier"]

# Kernels whose own name says nothing. They are called by their first template argument.
kernel_wrappers: ["Kernel", "Kernel[0-9]", "device_kernel"]

graph_launches: ["cudaGraphLaunch*", "cuGraphLaunch*", "hipGraphLaunch*"]

# Ranges and Python frames in which a thread waits for its next batch.
data_loading:
  ["enumerate(DataLoader)*", "enumerate(DataPipe)*", "*dataloader.py(*): __next__", "*DataLoader*__next__",
   "IteratorGetNext*", "[Dd]ata[Ll]oad*", "[Dd]ata[ _-][Ll]oad*", "[Ll]oad[ _][Dd]ata", "[Ll]oad[ _][Bb]atch",
   "[Gg]et[ _][Bb]atch", "[Nn]ext[ _][Bb]atch", "[Ff]etch[ _][Bb]atch", "*_dataloader_next"]

# CUDA calls and overhead records that load or compile GPU code.
module_loading:
  ["cuModuleLoad*", "cuLibraryLoad*", "cudaLibraryLoad*", "cuLink*", "hipModuleLoad*", "*[Mm]odule [Ll]oading",
   "Lazy [Ff]unction [Ll]oading", "Driver [Cc]ompiler", "JIT*"]

# Ranges, frames and calls that are the profiler's own work. So is any other overhead record, but for
# `driver_waits`.
profiler_ranges:
  ["*profiler.py(*): _transit_action", "*profiler.py(*): __exit__", "*profiler.py(*): st[ao][rp]*",
   "cu*Profiler[SI]*"]
driver_waits: ["Command [Bb]uffer [Ff]ull"]

# Calls that make one stream wait for another.
stream_waits: ["*StreamWaitEvent*", "*StreamWaitValue*"]

# Kernels, and layer types, that only change a tensor's layout.
layout_conversions:
  ["*nchwToNhwc*", "*nhwcToNchw*", "*foldedNhwc*", "*tensorTransform*", "*transformTensor*",
   "*batched_transpose*", "Reformat*", "*convertTensor*"]

# Single-precision convolutions and matrix products, unless they also match `tensor_core_kernels`.
plain_math_kernels:
  ["*sgemm*", "*scudnn*", "*_ffma*", "*dgrad_engine<float*", "*dgrad2d_alg1*<float*", "*wgrad_alg[01]_engine<float*"]
tensor_core_kernels: ["*tensorop*", "*wmma*", "*tf32*", "*[shi]884*", "*[shi]1688*", "*[shi]16816*"]
gpus_without_tensor_cores:
  ["*GTX*", "*Tesla [KMP][0-9]*", "*Quadro [KMP][0-9]*", "*GP100*", "*TITAN X*", "*GeForce MX*", "*T[0-9][0-9]0*",
   "*Tegra*"]

# The parts of the CPU's runtime breakdown. What matches none is "other calls".
api_calls:
  - waiting: ["*Synchronize*"]
  - launches: ["*Launch*"]
  - copies: ["*Memcpy*", "*Memset*", "*MemPrefetch*"]
  - allocation:
      ["*Malloc*", "*Alloc*", "*Free*", "*HostRegister*", "*HostUnregister*",
       "cuMemCreate", "cuMemRelease", "cuMemMap", "cuMemUnmap", "cuMemAddressReserve", "cuMemSetAccess"]

# Matched against layer types and kernel names. A kernel's own name is tried first, and then its whole
# signature, because generic kernels name their operation in a template argument.
# Order matters: convolution kernels also say "gemm", and fused ones also say "relu".
categories:
  - communication:
      ["nccl*", "rccl*", "c10d::*", "*all_reduce*", "*allreduce*", "*all_gather*", "*allgather*",
       "*reduce_scatter*", "*alltoall*", "*all_to_all*"]
  - layout:
      ["*nchwToNhwc*", "*nhwcToNchw*", "*foldedNhwc*", "*tensorTransform*", "*transformTensor*",
       "*batched_transpose*", "Reformat*", "Shuffle", "reorder*", "*convertTensor*"]
  - attention: ["*attention*", "*attn*", "*fmha*", "*flash_fwd*", "*flash_bwd*", "*sdpa*"]
  - convolution:
      ["*convol*", "*conv[123]d*", "*conv_*", "*conv", "*conv[0-9]*", "*convtranspose*", "*conv::*",
       "*_conv[0-9a-df-z]*", "*fprop*", "*dgrad*", "*wgrad*", "*winograd*", "*scudnn*", "*hcudnn*", "igemm_*",
       "*im2col*", "*col2im*", "fft2d_*", "compute*OffsetsKernel*", "ConvBackward*"]
  - matmul:
      ["gemm*", "*[!b]gemm*", "*gemv*", "*matmul*", "nvjet*", "Cijk_*", "*splitKreduce*", "dot_kernel", "triton_tem_*",
       "*linear", "Linear*", "*::linear*", "*FullyConnected*", "Dense", "*MLP", "*FeedForward*",
       "*::mm", "*::bmm", "*::addmm", "*::baddbmm", "*::addmv", "*::mv", "*::dot", "*::_addmm_*",
       "*::_scaled_mm", "*::einsum"]
  - normalization:
      ["*batch_norm*", "*batchnorm*", "*layer_norm*", "*layernorm*", "*group_norm*", "*groupnorm*",
       "*instance_norm*", "*instancenorm*", "*rms_norm*", "*rmsnorm*", "*normalization*", "*bn_fw*", "*bn_bw*",
       "*LocalResponseNorm*"]
  - pooling: ["*pool*", "*upsample*", "Resize"]
  - activation:
      ["*relu*", "*gelu*", "*silu*", "*swish*", "*sigmoid*", "*tanh*", "*softmax*", "*softplus*", "ELU", "*::elu*",
       "Mish", "*activation*", "*act_and_mul*", "*::threshold*", "*::clamp_min*", "*launch_clamp_scalar*",
       "*threshold_kernel*"]
  - copy: ["Memcpy*", "Memset*", "*::copy_", "*::_to_copy", "*::to", "*::clone", "*direct_copy*"]
  - layout:
      ["*transpose*", "*permute*", "*reshape*", "*flatten*", "*contiguous*", "*::view*", "*::_unsafe_view", "*::t",
       "*::as_strided*", "*squeeze*", "*::expand*", "*::slice*", "*::select*", "*::narrow", "*::cat", "*::_cat",
       "*::stack", "*::split*", "*CatArray*", "*concat*", "*::*pad*", "*Pad[123]d", "*embedding*", "*index*select*",
       "*::index*", "*gather*", "*scatter*", "Slice", "Split", "Pad", "Expand", "Tile", "Shape"]
  - reduction:
      ["*reduce*", "*reduction*", "triton_red_*", "triton_per_*", "*::sum", "*::mean", "Mean", "*::max", "*::min",
       "*::amax", "*::amin", "*::argmax", "*::argmin", "*::var*", "*::std*", "*::*norm", "*::all", "*::any",
       "*cumsum*", "*topk*", "*sort*", "*DeviceScan*", "*loss*", "*Criterion*"]
  - elementwise:
      ["*elementwise*", "*pointwise*", "triton_poi_*", "PWN*", "*multi_tensor_apply*", "*_foreach_*", "*dropout*",
       "*AddTensor*", "*OpTensor*", "Add", "Mul", "*rotary*", "*_rope*", "*::add*", "*::sub*", "*::rsub", "*::mul",
       "*::mul_", "*::div*", "*::neg*", "*::pow*", "*::sqrt*", "*::rsqrt*", "*::exp*", "*::log*", "*::sin", "*::cos",
       "*::abs*", "*::clamp*", "*::lerp*", "*::where", "*::eq", "*::ne", "*::[gl][te]", "*::fill_", "*::zero_",
       "*::masked_fill*", "*::arange", "*::uniform_", "*::normal_", "*::bernoulli*",
       "Sub", "Div", "Pow", "Sqrt", "Exp", "Log", "Erf", "Neg", "Where", "Cast", "Clip", "Equal"]

thresholds:
  # A loop's first iterations are warm-up while they last over this percentage of its median.
  warmup_percent: 150

# The thresholds of idle causes and findings. Shares are of the working window after warm-up.
findings:
  # The least share at stake for a finding, and for the three rules that need more.
  least_percent: 5
  transfer_bound_percent: 30
  launch_bound_percent: 15
  host_bound_percent: 10
  # Host time in one idle gap is "own code" from this length on; below it, it is slow launching.
  own_code_us: 1000
  # A CUDA call this long is a cause of its own, and a kernel's first launch is taken to load its module.
  slow_call_us: 1000
  # The most that an idle GPU normally takes to start what was launched.
  launch_latency_us: 20
  # A chain is this many kernels or more, all but the first of them element-wise and tiny.
  fusion_chain: 3
  tiny_kernel_us: 50
  # A kernel has too few blocks if they cover at most this share of the multiprocessors.
  few_blocks_percent: 50
  # How fast a kernel is taken to run on tensor cores, against its present speed.
  tensor_core_speed_percent: 400
  # A call outside the loop is slow if it lasts this many iterations, and this long.
  setup_iterations: 10
  setup_ms: 10
  # An iteration is slow from this percentage of the median, and this much over it.
  slow_iteration_percent: 110
  slow_iteration_us: 1000
