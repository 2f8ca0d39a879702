// The scene's tree, where a node is picked, hidden or recoloured.
import type { SceneInfo } from 'splitray';
import { byId, element } from './dom.ts';
import type { LiveJob } from './live-job.ts';
import { hiddenNodes, withTint, withVisibility } from './node-edits.ts';
import type { Viewer } from './viewer.ts';

/** A group may hold a hundred thousand nodes, so its rows are made in lots of this many. */
const ROWS_AT_ONCE = 100;
/** A tree of no more nodes than this starts unfolded. */
const SMALL_TREE = 12;
const NO_TINT = '#cccccc';

interface Row {
  name: HTMLButtonElement;
  shown: HTMLInputElement;
  setOpen(isOpen: boolean): void;
}

/** The rows of one tree, made as they come into view. */
class Rows {
  readonly tree: SceneInfo['tree'];
  readonly made = new Map<number, Row>();
  readonly #viewer: Viewer;
  readonly #children = new Map<number | undefined, number[]>();
  readonly #lists = new Map<number | undefined, HTMLElement>();

  constructor(tree: SceneInfo['tree'], viewer: Viewer) {
    this.tree = tree;
    this.#viewer = viewer;
    for (const [node, { parent }] of tree.entries()) {
      if (!this.#children.get(parent)?.push(node)) this.#children.set(parent, [node]);
    }
    byId('tree').replaceChildren();
    this.#fill(undefined, byId('tree'));
    // A map's walk takes in the rows that are added on the way.
    if (tree.length <= SMALL_TREE) for (const row of this.made.values()) row.setOpen(true);
  }

  reveal(node: number): void {
    const line = [];
    for (let at: number | undefined = node; at !== undefined; at = this.tree[at].parent) line.unshift(at);
    for (const at of line) {
      if (!this.made.has(at)) this.#lists.get(this.tree[at].parent)?.append(this.#row(at));
      if (at !== node) this.made.get(at)?.setOpen(true);
    }
    const { name } = this.made.get(node) as Row;
    const list = byId('tree');
    list.scrollTop += name.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
  }

  #fill(parent: number | undefined, list: HTMLElement): void {
    this.#lists.set(parent, list);
    const waiting = (this.#children.get(parent) ?? []).filter((node) => !this.made.has(node));
    list.append(...waiting.slice(0, ROWS_AT_ONCE).map((node) => this.#row(node)));
    if (waiting.length <= ROWS_AT_ONCE) return;
    const onclick = (): void => {
      more.remove();
      this.#fill(parent, list);
      this.#viewer.onChange();
    };
    const label = `${waiting.length - ROWS_AT_ONCE} more`;
    const more = element('li', {}, element('button', { type: 'button', className: 'quiet', onclick }, label));
    list.append(more);
  }

  #row(node: number): HTMLLIElement {
    const viewer = this.#viewer;
    const { path, name: given } = this.tree[node];
    const label = given || 'Unnamed';
    const list = element('ul', { hidden: true });
    const fold = element('button', { type: 'button', className: 'fold', ariaLabel: `Parts of ${label}` });
    Object.assign(fold, { ariaExpanded: 'false', disabled: !this.#children.has(node) });
    const setOpen = (isOpen: boolean): void => {
      if (isOpen && !this.#lists.has(node)) this.#fill(node, list);
      list.hidden = !isOpen;
      fold.ariaExpanded = String(isOpen);
    };
    fold.onclick = () => {
      setOpen(Boolean(list.hidden));
      viewer.onChange();
    };
    const name = element('button', { type: 'button', className: 'name', title: path }, label);
    name.onclick = () =>
      viewer.change((live) => Object.assign(live, { picked: live.picked === node ? undefined : node }));
    const shown = element('input', { type: 'checkbox', ariaLabel: `Show ${label}` });
    shown.oninput = () =>
      viewer.change((live) => {
        // A camera that frames the model would jump to frame what is left.
        live.move((camera) => camera);
        live.fields.instances = withVisibility(this.tree, live.fields.instances, node, shown.checked);
      });
    const item = element('li', {}, element('div', {}, fold, name, shown), list);
    this.made.set(node, { name, shown, setOpen });
    return item;
  }
}

function showPicked({ scene, fields, picked }: LiveJob): void {
  const tint = picked === undefined ? undefined : fields.instances?.[scene.tree[picked].path]?.material?.tint;
  byId('picked').hidden = picked === undefined;
  byId<HTMLInputElement>('tint').value = typeof tint === 'string' && tint.length === 7 ? tint : NO_TINT;
  byId<HTMLButtonElement>('untint').disabled = tint === undefined;
  byId('add').textContent = picked === undefined ? 'Add a model' : 'Add a model on it';
}

/** Gives the function that brings the panel up to date. */
export function addTreePanel(viewer: Viewer): () => void {
  const tint = (color?: string): void =>
    viewer.change(({ scene, fields, picked }) => {
      if (picked !== undefined) fields.instances = withTint(scene.tree, fields.instances, picked, color);
    });
  byId('tint').oninput = () => tint(byId<HTMLInputElement>('tint').value);
  byId('untint').onclick = () => tint();
  byId('pick').onclick = () => {
    viewer.isPicking = !viewer.isPicking;
    viewer.onChange();
  };
  let rows: Rows | undefined;
  let known: { instances?: object; hidden: boolean[]; picked?: number } | undefined;
  return () => {
    const { live, isPicking } = viewer;
    byId('pick').ariaPressed = String(isPicking);
    document.body.classList.toggle('picking', isPicking);
    if (!live) return;
    const { scene, fields, picked } = live;
    if (rows?.tree !== scene.tree) [rows, known] = [new Rows(scene.tree, viewer), undefined];
    if (picked !== undefined && picked !== known?.picked) rows.reveal(picked);
    const { instances } = fields;
    const hidden = known && known.instances === instances ? known.hidden : hiddenNodes(scene.tree, instances);
    known = { instances, hidden, picked };
    for (const [node, { name, shown }] of rows.made) {
      name.ariaPressed = String(node === picked);
      shown.checked = !hidden[node];
    }
    showPicked(live);
  };
}
