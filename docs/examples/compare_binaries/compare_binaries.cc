// Runs one kernel of two OpenCL binaries on the same arguments, compares every buffer afterwards, and times both.
// It needs only OpenCL, and no part of Spillway.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace {

constexpr const char* kUsage = R"(usage: compare_binaries OLD NEW KERNEL GLOBAL LOCAL ARGUMENT...

GLOBAL and LOCAL are work sizes, such as 1024 or 256,64. LOCAL may be `any`. Each ARGUMENT is one of:
  floats:N  doubles:N  halves:N    a buffer of N random numbers, from -1 to 1
  ints:N                           a buffer of N random integers, from 0 to 15
  file:PATH                        a buffer with the bytes of a file
  local:BYTES                      local memory
  int:V  long:V  float:V  double:V a value
The exit code is 0 if all buffers end up the same, 1 if not, and 2 for an error.
)";
constexpr int kTimedRuns = 11;

using Bytes = std::vector<unsigned char>;
template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct Argument {
  enum Kind { kValue, kBuffer, kLocal } kind;
  Bytes bytes;
};

struct Launch {
  std::string kernel;
  std::vector<size_t> global;
  std::vector<size_t> local;  // empty leaves it to the runtime
  std::vector<Argument> arguments;
};

struct Result {
  std::vector<Bytes> buffers;  // for each argument; empty if it is no buffer
  double milliseconds = 0;
};

void Check(cl_int error, const std::string& what) {
  if (error != CL_SUCCESS) throw std::runtime_error(what + " fails with OpenCL error " + std::to_string(error));
}

Bytes ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <typename Make>
Bytes Generate(size_t count, Make make) {
  Bytes bytes(count * sizeof(make()));
  for (size_t at = 0; at < bytes.size(); at += sizeof(make())) {
    const auto value = make();
    std::memcpy(&bytes[at], &value, sizeof(value));
  }
  return bytes;
}

Argument ParseArgument(const std::string& word, std::mt19937& random) {
  const std::string kind = word.substr(0, word.find(':'));
  const std::string text = word.substr(word.find(':') + 1);
  const auto buffer = [&](auto make) { return Argument{Argument::kBuffer, Generate(std::stoul(text), make)}; };
  const auto value = [](auto number) { return Argument{Argument::kValue, Generate(1, [&] { return number; })}; };
  std::uniform_real_distribution<double> real(-1, 1);
  if (kind == "floats") return buffer([&] { return static_cast<float>(real(random)); });
  if (kind == "doubles") return buffer([&] { return real(random); });
  // Any sign and mantissa, with one of four exponents below that of 1.
  if (kind == "halves") return buffer([&] { return static_cast<cl_half>((random() & 0x8FFF) + 0x2C00); });
  if (kind == "ints") return buffer([&] { return static_cast<cl_int>(random() % 16); });
  if (kind == "file") return {Argument::kBuffer, ReadFile(text)};
  if (kind == "local") return {Argument::kLocal, Bytes(std::stoul(text))};
  if (kind == "int") return value(static_cast<cl_int>(std::stoll(text)));
  if (kind == "long") return value(static_cast<cl_long>(std::stoll(text)));
  if (kind == "float") return value(std::stof(text));
  if (kind == "double") return value(std::stod(text));
  throw std::runtime_error("there is no kind of argument '" + kind + "'");
}

std::vector<size_t> ParseSizes(const std::string& word) {
  std::vector<size_t> sizes;
  std::istringstream text(word == "any" ? "" : word);
  for (std::string part; std::getline(text, part, ',');) sizes.push_back(std::stoul(part));
  return sizes;
}

std::vector<cl_device_id> AllDevices() {
  constexpr cl_uint kMost = 32;
  std::array<cl_platform_id, kMost> platforms = {};
  cl_uint count = 0;
  Check(clGetPlatformIDs(kMost, platforms.data(), &count), "finding an OpenCL driver");
  std::vector<cl_device_id> devices;
  for (cl_uint i = 0; i < std::min(count, kMost); ++i) {
    std::array<cl_device_id, kMost> found = {};
    cl_uint number = 0;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, kMost, found.data(), &number) == CL_SUCCESS)
      devices.insert(devices.end(), found.begin(), found.begin() + std::min(number, kMost));
  }
  return devices;
}

class Device {
 public:
  explicit Device(cl_device_id id) : id_(id) {
    cl_int error = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &error);
    Check(error, "making a context");
    context_.reset(context, clReleaseContext);
    const std::array<cl_queue_properties, 3> timed = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, id, timed.data(), &error);
    Check(error, "making a queue");
    queue_.reset(queue, clReleaseCommandQueue);
  }

  std::string Name() const {
    std::array<char, 256> name = {};
    clGetDeviceInfo(id_, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
    return name.data();
  }

  // Null if the binary is not for this device.
  Owned<cl_program> Load(const Bytes& binary) const {
    const unsigned char* data = binary.data();
    const size_t size = binary.size();
    cl_int error = CL_SUCCESS;
    cl_program made = clCreateProgramWithBinary(context_.get(), 1, &id_, &size, &data, nullptr, &error);
    if (error != CL_SUCCESS) return nullptr;
    Owned<cl_program> program(made, clReleaseProgram);
    if (clBuildProgram(made, 1, &id_, "", nullptr, nullptr) != CL_SUCCESS) return nullptr;
    // Intel's runtime warns here if it builds the SPIR-V again in place of using the code.
    size_t length = 0;
    clGetProgramBuildInfo(made, id_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &length);
    std::string log(length, '\0');
    clGetProgramBuildInfo(made, id_, CL_PROGRAM_BUILD_LOG, length, log.data(), nullptr);
    if (length > 1) std::fprintf(stderr, "%s\n", log.c_str());
    return program;
  }

  // Every run starts from the same buffers.
  Result Run(cl_program program, const Launch& launch) const {
    cl_int error = CL_SUCCESS;
    cl_kernel made = clCreateKernel(program, launch.kernel.c_str(), &error);
    Check(error, "finding the kernel " + launch.kernel);
    const Owned<cl_kernel> kernel(made, clReleaseKernel);
    std::vector<Owned<cl_mem>> buffers(launch.arguments.size());
    for (cl_uint i = 0; i < buffers.size(); ++i) buffers[i] = Pass(made, i, launch.arguments[i]);
    cl_event event = nullptr;
    Check(clEnqueueNDRangeKernel(queue_.get(), made, static_cast<cl_uint>(launch.global.size()), nullptr,
                                 launch.global.data(), launch.local.empty() ? nullptr : launch.local.data(), 0, nullptr,
                                 &event),
          "starting the kernel");
    const Owned<cl_event> owned_event(event, clReleaseEvent);
    Check(clWaitForEvents(1, &event), "running the kernel");
    cl_ulong start = 0;
    cl_ulong end = 0;
    Check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr), "timing");
    Check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, nullptr), "timing");
    Result result{std::vector<Bytes>(buffers.size()), static_cast<double>(end - start) / 1e6};
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (!buffers[i]) continue;
      Bytes& bytes = result.buffers[i];
      bytes.resize(launch.arguments[i].bytes.size());
      Check(clEnqueueReadBuffer(queue_.get(), buffers[i].get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                nullptr),
            "reading a buffer");
    }
    return result;
  }

 private:
  // Returns the buffer, if the argument is one.
  Owned<cl_mem> Pass(cl_kernel kernel, cl_uint index, const Argument& argument) const {
    const std::string what = "passing argument " + std::to_string(index);
    const Bytes& bytes = argument.bytes;
    if (argument.kind != Argument::kBuffer) {
      Check(clSetKernelArg(kernel, index, bytes.size(), argument.kind == Argument::kLocal ? nullptr : bytes.data()),
            what);
      return nullptr;
    }
    cl_int error = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes.size(), nullptr, &error);
    Check(error, what);
    Owned<cl_mem> buffer(made, clReleaseMemObject);
    Check(clEnqueueWriteBuffer(queue_.get(), made, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr), what);
    Check(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&made)), what);
    return buffer;
  }

  cl_device_id id_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

bool Agree(const Result& first, const Result& other, const char* who) {
  for (size_t i = 0; i < first.buffers.size(); ++i) {
    const Bytes& bytes = first.buffers[i];
    const auto differs = std::ranges::mismatch(bytes, other.buffers[i]).in1;
    if (differs == bytes.end()) continue;
    std::printf("%s: argument %zu, from byte %td\n", who, i, differs - bytes.begin());
    return false;
  }
  return true;
}

// The two take turns, so that a change of the clock affects both.
bool Compare(const Device& device, cl_program before, cl_program after, const Launch& launch) {
  std::printf("%s\n", device.Name().c_str());
  const Result first = device.Run(before, launch);
  std::vector<double> old_times;
  std::vector<double> new_times;
  for (int run = 0; run < kTimedRuns; ++run) {
    const Result old_result = device.Run(before, launch);
    const Result new_result = device.Run(after, launch);
    if (!Agree(first, old_result, "The old binary differs from itself, so it cannot be compared") ||
        !Agree(first, new_result, "The binaries DIFFER"))
      return false;
    old_times.push_back(old_result.milliseconds);
    new_times.push_back(new_result.milliseconds);
  }
  std::ranges::sort(old_times);
  std::ranges::sort(new_times);
  const double old_time = old_times[kTimedRuns / 2];
  const double new_time = new_times[kTimedRuns / 2];
  std::printf("The buffers are the same. Median of %d runs: %.4f -> %.4f ms (%.2f)\n", kTimedRuns, old_time, new_time,
              new_time / old_time);
  return true;
}

bool CompareFiles(const std::vector<std::string>& words) {
  Launch launch{words[2], ParseSizes(words[3]), ParseSizes(words[4]), {}};
  if (!launch.local.empty() && launch.local.size() != launch.global.size())
    throw std::runtime_error("GLOBAL and LOCAL have different dimensions");
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same numbers each time
  for (size_t i = 5; i < words.size(); ++i) launch.arguments.push_back(ParseArgument(words[i], random));
  const Bytes old_binary = ReadFile(words[0]);
  const Bytes new_binary = ReadFile(words[1]);
  for (cl_device_id id : AllDevices()) {
    const Device device(id);
    const Owned<cl_program> before = device.Load(old_binary);
    if (!before) continue;
    const Owned<cl_program> after = device.Load(new_binary);
    if (!after) throw std::runtime_error(device.Name() + " loads " + words[0] + ", but not " + words[1]);
    return Compare(device, before.get(), after.get(), launch);
  }
  throw std::runtime_error("no device loads " + words[0]);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  try {
    return CompareFiles({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::logic_error&) {
    std::fputs("compare_binaries: a size or a value is not a number\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "compare_binaries: %s\n", error.what());
  }
  return 2;
}
