// The two buffers that hold all of a scene but its triangles and texels. A kernel may bind only eight.
import { copyOfEmbedded } from '../kernels/embedded.ts';
import { BSDF_TABLES } from '../kernels/generated/bsdf-tables.ts';
import { LIGHT_HEADER_END, TABLES_ROW } from '../kernels/generated/layouts.ts';
import { SECTIONS } from '../kernels/paths/declarations.ts';
import { sequenceTables } from './sequence.ts';

/** A buffer of 16-byte rows while it is written. `words` and `floats` are replaced as it grows. */
export class Arena {
  words = new Uint32Array(1 << 16);
  floats = new Float32Array(this.words.buffer);
  #rows = 0;

  /** How many it has, which is the number of the next. */
  get rows(): number {
    return this.#rows;
  }

  /** Adds zeroed rows, and gives the first one's number. */
  allocate(rows: number): number {
    const first = this.#rows;
    this.#rows += rows;
    if (4 * this.#rows > this.words.length) {
      const old = this.words;
      this.words = new Uint32Array(Math.max(4 * this.#rows, 2 * old.length));
      this.words.set(old);
      this.floats = new Float32Array(this.words.buffer);
    }
    return first;
  }

  /** Adds rows that hold `values`, and gives the first one's number. */
  append(values: Uint32Array | Float32Array): number {
    const row = this.allocate(Math.ceil(values.length / 4));
    (values instanceof Uint32Array ? this.words : this.floats).set(values, 4 * row);
    return row;
  }

  finish(): Uint32Array {
    return this.words.subarray(0, 4 * this.#rows);
  }
}

/** As kernels/lights/arena.wesl describes it. */
export class LightArena extends Arena {
  constructor() {
    super();
    this.allocate(LIGHT_HEADER_END);
    this.words.set(sequenceTables());
  }
}

let bsdfTables: Uint32Array | undefined;

/** As kernels/materials/record.wesl describes it. */
export class MaterialArena extends Arena {
  constructor() {
    super();
    // The copy is aligned, which the decoder's own memory need not be.
    bsdfTables ??= new Uint32Array(copyOfEmbedded(BSDF_TABLES).buffer);
    this.allocate(TABLES_ROW);
    this.append(bsdfTables);
  }

  /** Gives the section's first row, as `sectionRow` does in the kernels. */
  addSection(name: (typeof SECTIONS)[number], values: Uint32Array | Float32Array): number {
    const row = this.append(values);
    this.words[4 * SECTIONS.indexOf(name)] = row;
    return row;
  }
}
