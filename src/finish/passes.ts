// Turns a picture's features into data passes.

import { PASSES, type PassName } from '../job/passes.ts';
import { type Arrangement, partFinder } from '../pack/parts.ts';
import { floatsOf } from '../pack/words.ts';
import { copyMeans, type FeatureKind, type FeatureRows, FIRST_TRIPLE, SECOND_TRIPLE } from '../render/features.ts';
import type { Tile, TraceSettings } from '../render/settings.ts';
import { column, dot, length, subtract } from '../scene/matrix.ts';
import type { Camera, Vec3 } from '../scene/scene.ts';

/** A pass of a whole picture: its channels side by side, top row first. */
export type PassValues = Partial<Record<PassName, Float32Array>>;

export function featureKindsOf(names: readonly PassName[]): FeatureKind[] {
  return [...new Set(names.map((name) => PASSES[name].features))];
}

const hasBackdrop = ({ world, meshes }: Arrangement): boolean =>
  [...world, ...meshes.map(({ parts }) => parts[0])].some(({ primitive }) => primitive.isBackdrop);

export class PassGatherer {
  readonly values: PassValues = {};
  readonly #names: readonly PassName[];
  readonly #width: number;
  readonly #camera: Camera;
  readonly #axes: Vec3[];
  readonly #arrangement: Arrangement;

  constructor(names: readonly PassName[], { width, height, camera }: TraceSettings, arrangement: Arrangement) {
    this.#names = names;
    this.#width = width;
    this.#camera = camera;
    this.#axes = [0, 1, 2].map((axis) => column(camera.worldFromCamera, axis));
    this.#arrangement = arrangement;
    for (const name of names) this.values[name] = new Float32Array(PASSES[name].channels.length * width * height);
  }

  async add(tile: Tile): Promise<void> {
    for (const kind of featureKindsOf(this.#names)) {
      await tile.readFeatures(kind, (rows) => {
        if (kind === 'point') this.#addPoints(rows);
        else if (kind === 'surface') this.#addSurfaces(rows);
        else
          for (const [at, name] of (['roughness', 'metallic', 'alpha'] as const).entries()) this.#copy(rows, name, at);
      });
    }
  }

  #copy(rows: FeatureRows, name: PassName, offset: number): void {
    const values = this.values[name];
    const channels = PASSES[name].channels.length;
    if (values) copyMeans(rows, FIRST_TRIPLE + offset, { values, channels, width: this.#width });
  }

  #eachPixel(rows: FeatureRows, visit: (word: number, pixel: number) => void): void {
    for (let y = rows.y, word = 0; y < rows.y + rows.height; y++) {
      for (let x = rows.x; x < rows.x + rows.width; x++, word += rows.pixelWords) visit(word, y * this.#width + x);
    }
  }

  #addSurfaces(rows: FeatureRows): void {
    this.#copy(rows, 'albedo', 0);
    const { normal, cameraNormal } = this.values;
    const { words } = rows;
    this.#eachPixel(rows, (word, pixel) => {
      const sum: Vec3 = [words[word + SECOND_TRIPLE], words[word + SECOND_TRIPLE + 1], words[word + SECOND_TRIPLE + 2]];
      const size = length(sum);
      for (let axis = 0; axis < 3 && size > 0; axis++) {
        if (normal) normal[3 * pixel + axis] = sum[axis] / size;
        if (cameraNormal) cameraNormal[3 * pixel + axis] = dot(sum, this.#axes[axis]) / size;
      }
    });
  }

  #addPoints(rows: FeatureRows): void {
    const { depth, distance, position, uv, objectId, materialId } = this.values;
    const { originWorld } = this.#arrangement;
    const eye = subtract(column(this.#camera.worldFromCamera, 3), originWorld);
    const isOrthographic = this.#camera.projection.type === 'orthographic';
    const isPanoramic = this.#camera.projection.type === 'equirectangular';
    const identify =
      objectId || materialId || hasBackdrop(this.#arrangement) ? partFinder(this.#arrangement) : undefined;
    const { words } = rows;
    const floats = floatsOf(words);
    this.#eachPixel(rows, (word, pixel) => {
      if (words[word + 1] === 0) return;
      const found = identify?.(words[word + 1] - 1, words[word + 2]);
      if (found?.part.primitive.isBackdrop) return;
      const point: Vec3 = [floats[word + 3], floats[word + 4], floats[word + 5]];
      const fromEye = subtract(point, eye);
      const ahead = isPanoramic ? length(fromEye) : -dot(fromEye, this.#axes[2]);
      if (depth) depth[pixel] = ahead;
      if (distance) distance[pixel] = isOrthographic ? ahead : length(fromEye);
      for (let axis = 0; position && axis < 3; axis++) position[3 * pixel + axis] = point[axis] + originWorld[axis];
      for (let axis = 0; uv && axis < 2; axis++) uv[2 * pixel + axis] = floats[word + 6 + axis];
      if (!found) return;
      const { object, part } = found;
      if (objectId) objectId[pixel] = object + 1;
      if (materialId) materialId[pixel] = part.primitive.material + 1;
    });
  }
}
