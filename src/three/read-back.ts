// Reads textures through the app's own renderer, which alone can sample those that are compressed or live on the GPU.
import {
  Camera,
  CubeCamera,
  type Euler,
  FloatType,
  HalfFloatType,
  Mesh,
  NoBlending,
  PlaneGeometry,
  RED_GREEN_RGTC2_Format,
  RGFormat,
  Scene,
  ShaderMaterial,
  SRGBColorSpace,
  type Texture,
  UnsignedByteType,
  Vector2,
  WebGLCubeRenderTarget,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { RadianceMap } from '../api/browser.ts';
import type { ImagePixels } from '../api/internal-browser.ts';
import { BACKDROP_SHADER, PANORAMA_SHADER, RECIPE_SHADER, VERTEX_SHADER } from './shaders.ts';
import { type Recipe, sizeOf } from './textures.ts';
import type { Size } from './view.ts';

/** Pixels come back in bands of this many bytes, so that no one copy holds the page up. */
const BAND_BYTES = 2 ** 22;
const LARGEST_FACE_TEXELS = 512;
const RECIPE_KINDS = ['color', 'data', 'metallicRoughness', 'normal'];
/** `RG11_EAC_Format`, which older releases of three.js do not export. */
const RG11_EAC = 0x9272;
const TWO_CHANNEL_FORMATS: number[] = [RGFormat, RG11_EAC, RED_GREEN_RGTC2_Format];

/** The side of a cube's face that holds an environment's detail. */
function faceSizeOf(texture: Texture): number {
  const faces = (Array.isArray(texture.image) ? texture.image : []) as (Texture & Size)[];
  // Cubes of data textures keep each face's size one level down.
  const [face] = faces.map((image) => (image.isTexture ? sizeOf(image).width : image.width));
  return Math.min(LARGEST_FACE_TEXELS, Math.max(16, Math.ceil(face ?? sizeOf(texture).height / 2)));
}

export class ReadBack {
  readonly #renderer: WebGLRenderer;
  readonly #quad = new Mesh(new PlaneGeometry(2, 2), new ShaderMaterial());
  readonly #materials = new Map<string, ShaderMaterial>();

  constructor(renderer: WebGLRenderer) {
    this.#renderer = renderer;
    this.#quad.frustumCulled = false;
  }

  /** Row 0 is v = 0, so `flipY` is already in it. */
  async image({ kind, first, second, scale = [1, 1] }: Recipe): Promise<ImagePixels> {
    const sizes = [first, second].flatMap((texture) => (texture ? [sizeOf(texture)] : []));
    const side = (name: keyof Size): number =>
      Math.min(Math.max(...sizes.map((size) => size[name])), this.#renderer.capabilities.maxTextureSize);
    const size = { width: side('width'), height: side('height') };
    const uniforms = {
      kind: RECIPE_KINDS.indexOf(kind),
      first: first ?? null,
      second: second ?? null,
      present: new Vector2(first ? 1 : 0, second ? 1 : 0),
      scale: new Vector2(...scale),
      // three.js decodes these in its shaders, and all other sRGB textures in the sampler.
      isEncoded: first !== undefined && 'isVideoTexture' in first && first.colorSpace === SRGBColorSpace,
      lacksZ: TWO_CHANNEL_FORMATS.includes(first?.format ?? 0),
    };
    return { ...size, data: await this.#bytes(RECIPE_SHADER, uniforms, size) };
  }

  /** three.js draws the texture as a background, so that each of its layouts of PMREM, cube and panorama is read right. */
  async environment(texture: Texture, rotation: Euler): Promise<RadianceMap> {
    const face = faceSizeOf(texture);
    const [width, height] = [4 * face, 2 * face];
    const cube = new WebGLCubeRenderTarget(face, { type: HalfFloatType, depthBuffer: false });
    const sky = new Scene();
    sky.background = texture;
    sky.backgroundRotation.copy(rotation);
    const rgb = new Float32Array(3 * width * height);
    try {
      this.#borrow(() => new CubeCamera(0.1, 10, cube).update(this.#renderer, sky));
      const target = this.#draw(PANORAMA_SHADER, { cube: cube.texture }, { width, height }, FloatType);
      await this.#read(target, Float32Array, (rgba, firstPixel) => {
        for (let from = 0, to = 3 * firstPixel; from < rgba.length; from++) if (from % 4 < 3) rgb[to++] = rgba[from];
      });
    } finally {
      cube.dispose();
    }
    return { width, height, rgb };
  }

  /** The scene's background texture as the app shows it, top row first. */
  async backdrop(scene: Scene, camera: Camera, size: Size): Promise<ImageData> {
    const sky = new Scene();
    const { background, backgroundBlurriness, backgroundIntensity, backgroundRotation } = scene;
    Object.assign(sky, { background, backgroundBlurriness, backgroundIntensity, backgroundRotation });
    const linear = new WebGLRenderTarget(size.width, size.height, { type: HalfFloatType, depthBuffer: false });
    const { toneMapping, toneMappingExposure } = this.#renderer;
    // A render target gets no tone mapping, and nor does a background that is already sRGB.
    const curve = (background as Texture).colorSpace === SRGBColorSpace ? 0 : toneMapping;
    try {
      this.#borrow(() => {
        this.#renderer.setRenderTarget(linear);
        this.#renderer.render(sky, camera);
      });
      const uniforms = { picture: linear.texture, curve, toneMappingExposure };
      const { buffer } = await this.#bytes(BACKDROP_SHADER, uniforms, size);
      return new ImageData(new Uint8ClampedArray(buffer), size.width, size.height);
    } finally {
      linear.dispose();
    }
  }

  dispose(): void {
    this.#quad.geometry.dispose();
    for (const material of this.#materials.values()) material.dispose();
  }

  /** Leaves the renderer as the app had it. */
  #borrow(draw: () => void): void {
    const renderer = this.#renderer;
    const target = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()] as const;
    const { enabled } = renderer.xr;
    renderer.xr.enabled = false;
    try {
      draw();
    } finally {
      renderer.xr.enabled = enabled;
      renderer.setRenderTarget(...target);
    }
  }

  #draw(
    fragmentShader: string,
    values: Record<string, unknown>,
    { width, height }: Size,
    type: typeof FloatType | typeof UnsignedByteType,
  ): WebGLRenderTarget {
    const material =
      this.#materials.get(fragmentShader) ??
      new ShaderMaterial({ vertexShader: VERTEX_SHADER, fragmentShader, blending: NoBlending, toneMapped: false });
    this.#materials.set(fragmentShader, material);
    for (const [name, value] of Object.entries(values)) material.uniforms[name] = { value };
    this.#quad.material = material;
    const target = new WebGLRenderTarget(width, height, { type, depthBuffer: false });
    this.#borrow(() => {
      this.#renderer.setRenderTarget(target);
      this.#renderer.render(this.#quad, new Camera());
    });
    return target;
  }

  async #bytes(shader: string, uniforms: Record<string, unknown>, size: Size): Promise<Uint8Array<ArrayBuffer>> {
    const data = new Uint8Array(4 * size.width * size.height);
    const target = this.#draw(shader, uniforms, size, UnsignedByteType);
    await this.#read(target, Uint8Array, (rgba, firstPixel) => data.set(rgba, 4 * firstPixel));
    return data;
  }

  /** Disposes of the target. */
  async #read(
    target: WebGLRenderTarget,
    Samples: Uint8ArrayConstructor | Float32ArrayConstructor,
    onBand: (rgba: Uint8Array | Float32Array, firstPixel: number) => void,
  ): Promise<void> {
    const { width, height } = target;
    const bandRows = Math.ceil(BAND_BYTES / (4 * width * Samples.BYTES_PER_ELEMENT));
    try {
      for (let row = 0; row < height; row += bandRows) {
        const rows = Math.min(bandRows, height - row);
        const rgba = new Samples(4 * width * rows);
        await this.#renderer.readRenderTargetPixelsAsync(target, 0, row, width, rows, rgba);
        onBand(rgba, row * width);
      }
    } finally {
      target.dispose();
    }
  }
}
