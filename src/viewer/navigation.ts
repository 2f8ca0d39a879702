// Moves the camera by mouse, touch and keyboard.
import { centeredOn, orbited, panned, zoomed } from './camera.ts';
import { byId } from './dom.ts';
import { showError, showNote } from './messages.ts';
import type { Viewer } from './viewer.ts';

/** For a drag as long as the picture is high. */
const DRAG_DEGREES = 240;
const KEY_STEP = 1 / 32;
const KEY_ZOOM = 1.15;
/** A press that strays less than this is a click. */
const CLICK_PIXELS = 5;
const DOUBLE_CLICK_MILLISECONDS = 280;
/** By a wheel event's `deltaMode`: pixels, lines and pages. */
const WHEEL_PIXELS = [1, 30, 600];
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface Point {
  x: number;
  y: number;
}

/** Lengths are shares of the picture's height, to the right and down, and the model follows them. */
class Moves {
  readonly #viewer: Viewer;

  constructor(viewer: Viewer) {
    this.#viewer = viewer;
  }

  drag(across: number, y: number, pans: boolean): void {
    this.#viewer.change((live) => {
      const x = live.scene.isMirrored ? -across : across;
      const size = live.settings(this.#viewer.stage);
      live.move((camera) =>
        pans ? panned(camera, -x, y, size) : orbited(camera, -x * DRAG_DEGREES, y * DRAG_DEGREES),
      );
    });
  }

  zoom(factor: number): void {
    this.#viewer.change((live) => live.move((camera, modelSize) => zoomed(camera, factor, modelSize)));
  }

  /** Focuses there, or picks the node that is there. */
  async click({ x, y }: Point): Promise<void> {
    const hit = await this.#viewer.pick(x, y);
    this.#viewer.change((live) => {
      if (this.#viewer.isPicking) {
        const node = hit ? live.scene.tree.findIndex(({ instances }) => instances.includes(hit.instance)) : -1;
        live.picked = node < 0 ? undefined : node;
        return showNote(node < 0 ? 'Nothing is picked' : `Picked ${live.scene.tree[node].path}`);
      }
      if (!hit && !live.aperture) return;
      live.focusOn(hit);
      showNote(hit ? `Focused on ${live.scene.instances[hit.instance] || 'that point'}` : 'Everything is in focus');
    });
  }

  async center({ x, y }: Point): Promise<void> {
    const hit = await this.#viewer.pick(x, y);
    if (hit) this.#viewer.change((live) => live.move((camera) => centeredOn(camera, hit.position)));
  }
}

/** The middle of the fingers, and how far they are spread. */
function gripOf(pointers: Map<number, Point>): Point & { spread: number } {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

function followPointers(stage: HTMLElement, canvas: HTMLElement, moves: Moves): void {
  const pointers = new Map<number, Point>();
  let isClick = false;
  let firstClick: ReturnType<typeof setTimeout> | undefined;

  const click = ({ clientX, clientY }: PointerEvent): void => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const point = { x: (clientX - left) / width, y: (clientY - top) / height };
    const isSecond = firstClick !== undefined;
    clearTimeout(firstClick);
    firstClick = undefined;
    if (isSecond) return void moves.center(point).catch(showError);
    firstClick = setTimeout(() => {
      firstClick = undefined;
      moves.click(point).catch(showError);
    }, DOUBLE_CLICK_MILLISECONDS);
  };

  stage.addEventListener('pointerdown', (event) => {
    if (event.target !== stage && event.target !== canvas) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    isClick = pointers.size === 1 && event.button === 0 && event.target === canvas;
  });
  stage.addEventListener('pointermove', (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = gripOf(pointers);
    if (isClick && Math.hypot(event.clientX - before.x, event.clientY - before.y) < CLICK_PIXELS) return;
    isClick = false;
    const after = gripOf(pointers.set(event.pointerId, { x: event.clientX, y: event.clientY }));
    const height = canvas.clientHeight || 1;
    const pans = pointers.size > 1 || event.shiftKey || event.buttons > 1;
    moves.drag((after.x - before.x) / height, (after.y - before.y) / height, pans);
    if (before.spread && after.spread) moves.zoom(before.spread / after.spread);
  });
  stage.addEventListener('pointerup', (event) => pointers.delete(event.pointerId) && isClick && click(event));
  stage.addEventListener('pointercancel', ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  stage.addEventListener('contextmenu', (event) => event.target === stage && event.preventDefault());
  stage.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      // A trackpad's pinch comes as small steps with Ctrl.
      moves.zoom(Math.exp((event.deltaY * WHEEL_PIXELS[event.deltaMode]) / (event.ctrlKey ? 150 : 700)));
    },
    { passive: false },
  );
}

function followKeys(canvas: HTMLElement, moves: Moves, viewer: Viewer): void {
  const actions: Record<string, () => void> = {
    '+': () => moves.zoom(1 / KEY_ZOOM),
    '=': () => moves.zoom(1 / KEY_ZOOM),
    '-': () => moves.zoom(KEY_ZOOM),
    Enter: () => void moves.click({ x: 0.5, y: 0.5 }).catch(showError),
    Home: () => viewer.change((live) => live.useCamera()),
  };
  addEventListener('keydown', (event) => {
    // A control keeps the keys that are its own.
    if (event.target !== canvas && event.target !== document.body) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (!arrow && !actions[event.key]) return;
    event.preventDefault();
    if (arrow) moves.drag(arrow[0] * KEY_STEP, arrow[1] * KEY_STEP, event.shiftKey);
    else actions[event.key]();
  });
}

export function addNavigation(viewer: Viewer): void {
  const moves = new Moves(viewer);
  followPointers(byId('stage'), byId('picture'), moves);
  followKeys(byId('picture'), moves, viewer);
}
