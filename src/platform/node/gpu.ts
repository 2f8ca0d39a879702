import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { DeviceError } from '../errors.ts';

export const HAS_GPU_THREAD: boolean = true;

/** Dawn frees its devices when this object is collected, so it lives as long as the process. */
let instance: Promise<GPU> | undefined;

/** As Dawn's binaries are linked. */
const SYSTEM_NEEDS: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'glibc 2.34 and a libstdc++ with GLIBCXX_3.4.30',
  darwin: 'macOS 26 or later',
  win32: "Microsoft's Visual C++ runtime",
};

function refuseSystem(cause: NodeJS.ErrnoException): never {
  const reason = cause.code?.endsWith('MODULE_NOT_FOUND') ? `${process.platform} ${process.arch}` : cause.message;
  const problem = `there is no WebGPU binary that loads on this system (${reason.split('\n')[0]})`;
  const remedy = `A GPU needs ${SYSTEM_NEEDS[process.platform] ?? 'Linux, macOS or Windows'}, on x64 or arm64`;
  throw new DeviceError({ problem, remedy }, { cause });
}

/** Rejects where the `webgpu` package has no binary for this system. The first call may name the adapter. */
export function webGpu(adapterName?: string): Promise<GPU> {
  // The kernels index only what the packers have checked. Validation costs milliseconds for each round of indirect
  // launches, which halves the speed of a large GPU, so it is left to the tests.
  const validation = process.env.SPLITRAY_VALIDATE_WEBGPU ? '' : ',skip_validation';
  instance ??= import('webgpu')
    .catch(refuseSystem)
    .then(({ create }) =>
      create([
        `enable-dawn-features=disable_robustness,disable_workgroup_init${validation}`,
        'disable-dawn-features=timestamp_quantization',
        ...(adapterName ? [`adapter=${adapterName}`] : []),
      ]),
    );
  return instance;
}

/** False on Linux without any GPU's device file. Dawn would take a while to say so, and prints as it does. */
export function mayHaveGpu(): boolean {
  return (
    process.platform !== 'linux' ||
    readdirSync('/dev').some((name) => /^(dri$|dxg|nv(idia|host|gpu)|mali|kgsl)/.test(name))
  );
}

function succeeds(command: string, args: string[], expected: string): boolean {
  try {
    return execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', timeout: 5000 }).includes(expected);
  } catch {
    return false;
  }
}

/** The likeliest reason why WebGPU finds no hardware, as a remedy. */
export function missingGpuRemedy(): string {
  if (process.platform !== 'linux') return "Install or update the GPU's driver";
  if (!succeeds('/sbin/ldconfig', ['-p'], 'libvulkan.so.1')) {
    return "Install the Vulkan loader (libvulkan1 on Debian and Ubuntu) and the GPU's Vulkan driver";
  }
  if (succeeds('nvidia-smi', ['-L'], 'GPU')) {
    return "NVIDIA's Vulkan driver is missing; in a container, add graphics to NVIDIA_DRIVER_CAPABILITIES and install libegl1";
  }
  return 'If this machine has a GPU, install its Vulkan driver';
}
