// Reads a .usda file.
import { checkLimit, DEFAULT_LIMITS } from '../../../scene/limits.ts';
import { quoted } from '../../shared/numbers.ts';
import {
  emptyPrim,
  type Layer,
  type LayerOptions,
  type ListEdits,
  type PrimSpec,
  SKIPPED_FEATURES,
  variantStep,
} from './layer.ts';
import { Lexer } from './lexer.ts';
import {
  type Edit,
  readEdit,
  readList,
  readMetadata,
  readPath,
  readReference,
  readSamples,
  readUntyped,
  readValue,
} from './text-values.ts';

/** What a pair of braces holds: the contents of a prim, or with `set` the variants of one of its sets. */
interface Block {
  prim: PrimSpec;
  path: string;
  set?: string;
}

const SPECIFIERS = ['def', 'over', 'class'] as const;
const QUALIFIERS = ['custom', 'uniform', 'varying', 'config'];

class TextReader {
  readonly layer: Layer;
  readonly #lexer: Lexer;

  constructor(lexer: Lexer, file: string) {
    this.#lexer = lexer;
    this.layer = { file, root: emptyPrim(), sublayers: [], skipped: new Set() };
  }

  readPrimMetadata({ prim, path }: Block): void {
    const lexer = this.#lexer;
    readMetadata(lexer, (key, edit) => {
      if (key === 'subLayers') this.layer.sublayers = readList(lexer, () => readReference(lexer, path));
      else if (key === 'references' || key === 'payload') {
        prim[key] = this.#edited(prim[key], edit, () => readReference(lexer, path));
      } else if (key === 'inherits' || key === 'specializes') {
        prim[key] = this.#edited(prim[key], edit, () => readPath(lexer, path));
      } else if (key === 'variantSets' || key === 'apiSchemas') {
        prim[key] = this.#edited(prim[key], edit, () => lexer.string());
      } else if (key === 'inactiveIds') prim[key] = this.#edited(prim[key], edit, () => lexer.number());
      else if (key === 'variants') prim.selections = this.#selections();
      else {
        this.#noteSkipped(key);
        prim.metadata.set(key, readUntyped(lexer));
      }
    });
  }

  /** Reads one statement, or the head of one that opens a block, which it returns. */
  readStatement({ prim, path, set }: Block): Block | undefined {
    const lexer = this.#lexer;
    if (set !== undefined) {
      const variant = emptyPrim();
      prim.variants = (prim.variants ?? new Map()).set(variantStep(set, lexer.string()), variant);
      return this.#open({ prim: variant, path });
    }
    const specifier = SPECIFIERS.find((word) => lexer.acceptWord(word));
    if (specifier) {
      const child = { ...emptyPrim(), specifier, typeName: lexer.isAtString ? undefined : lexer.word() };
      const name = lexer.string();
      if (!/^[^/{}.\s]+$/.test(name)) lexer.fail(`${quoted(name)} cannot be a prim's name`);
      if (prim.children.has(name)) lexer.fail(`there are two prims called ${quoted(name)}`);
      prim.children.set(name, child);
      return this.#open({ prim: child, path: `${path}/${name}` });
    }
    if (lexer.acceptWord('variantSet')) {
      const name = lexer.string();
      lexer.expect('=');
      lexer.expect('{');
      return { prim, path, set: name };
    }
    const edit = readEdit(lexer);
    const order =
      edit === 'reorder' && ['nameChildren', 'rootPrims', 'properties'].find((key) => lexer.acceptWord(key));
    if (order) {
      lexer.expect('=');
      const names = readList(lexer, () => lexer.string());
      if (order !== 'properties') prim.childOrder = names;
    } else if (path === '') lexer.unexpected('"def", "over" or "class"');
    else this.#readProperty(prim, path, edit);
    return undefined;
  }

  #open(block: Block): Block {
    this.readPrimMetadata(block);
    this.#lexer.expect('{');
    return block;
  }

  #readProperty(prim: PrimSpec, path: string, edit?: Edit): void {
    const lexer = this.#lexer;
    let typeName = lexer.word();
    while (QUALIFIERS.includes(typeName)) typeName = lexer.word();
    if (lexer.accept('[')) {
      lexer.expect(']');
      typeName += '[]';
    }
    const [name, part] = lexer.word().split('.');
    const property = prim.properties.get(name) ?? { typeName: typeName === 'rel' ? undefined : typeName };
    prim.properties.set(name, property);
    if (lexer.accept('=')) {
      if (part === 'timeSamples') property.samples = readSamples(lexer, typeName);
      else if (part === 'connect' || (!part && typeName === 'rel')) {
        property.targets = this.#edited(property.targets, edit, () => readPath(lexer, path));
      } else if (part) {
        this.#noteSkipped(part);
        lexer.skipValue();
      } else {
        const value = readValue(lexer, typeName);
        property.value = () => value;
      }
    }
    readMetadata(lexer, (key) => {
      property.metadata = (property.metadata ?? new Map()).set(key, readUntyped(lexer));
    });
  }

  #edited<Item>(edits: ListEdits<Item> | undefined, edit: Edit | undefined, readItem: () => Item): ListEdits<Item> {
    const items = readList(this.#lexer, readItem);
    return edit ? { ...edits, explicit: undefined, [edit]: items } : { explicit: items };
  }

  #selections(): Map<string, string> {
    const lexer = this.#lexer;
    const selections = new Map<string, string>();
    lexer.expect('{');
    while (!lexer.accept('}')) {
      if (lexer.accept(';')) continue;
      lexer.word();
      const set = lexer.isAtString ? lexer.string() : lexer.word();
      lexer.expect('=');
      selections.set(set, lexer.string());
    }
    return selections;
  }

  #noteSkipped(key: string): void {
    const feature = SKIPPED_FEATURES.get(key);
    if (feature) this.layer.skipped.add(feature);
  }
}

export function readText(bytes: Uint8Array, { file, limits }: LayerOptions): Layer {
  const lexer = new Lexer(bytes, file);
  const reader = new TextReader(lexer, file);
  const deepest = limits?.nodeDepth ?? DEFAULT_LIMITS.nodeDepth;
  const blocks: Block[] = [{ prim: reader.layer.root, path: '' }];
  reader.readPrimMetadata(blocks[0]);
  while (blocks.length > 1 || lexer.peek()) {
    if (blocks.length > 1 && lexer.accept('}')) blocks.pop();
    else if (!lexer.accept(';')) {
      const opened = reader.readStatement(blocks[blocks.length - 1]);
      if (opened && blocks.push(opened) > deepest + 1) {
        checkLimit('nodeDepth', blocks.length - 1, limits, { file, place: lexer.place });
      }
    }
  }
  return reader.layer;
}
