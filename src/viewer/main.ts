// Joins the page's buttons, keys and drops to the viewer.
import { SCENE_EXTENSIONS } from '../api/internal-browser.ts';
import { addControls } from './controls.ts';
import { byId, download } from './dom.ts';
import { droppedFiles, fetchFile, pickedFiles, servedFiles, sortFiles } from './files.ts';
import { hideError, showError } from './messages.ts';
import { addNavigation } from './navigation.ts';
import { addTreePanel } from './tree-panel.ts';
import { type DeviceChoice, Viewer } from './viewer.ts';

const EXAMPLE = { name: 'still-life.glb', url: new URL('../../examples/still-life.glb', import.meta.url).href };
const SHORTCUTS: Record<string, string> = {
  o: 'open',
  s: 'save',
  j: 'export',
  d: 'denoise',
  a: 'add',
  p: 'pick',
  '?': 'help',
};

function addOpening(viewer: Viewer): void {
  const picker = byId<HTMLInputElement>('picker');
  let action: 'open' | 'add' = 'open';
  for (const id of ['open', 'open-first', 'add']) {
    byId(id).onclick = () => {
      action = id === 'add' ? id : 'open';
      picker.click();
    };
  }
  picker.onchange = () => {
    if (picker.files?.length) viewer[action](Promise.resolve(pickedFiles(picker.files)).then(sortFiles));
    picker.value = '';
  };
  byId('example').onclick = () => viewer.open(fetchFile(EXAMPLE).then((file) => sortFiles({ [file.name]: file })));

  const hasFiles = (event: DragEvent): boolean => Boolean(event.dataTransfer?.types.includes('Files'));
  const showTarget = (isShown: boolean): boolean => document.body.classList.toggle('dropping', isShown);
  addEventListener('dragover', (event) => showTarget(hasFiles(event)) && event.preventDefault());
  addEventListener('dragleave', ({ relatedTarget }) => relatedTarget || showTarget(false));
  addEventListener('drop', (event) => {
    showTarget(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    viewer[event.shiftKey && viewer.live ? 'add' : 'open'](
      droppedFiles(event.dataTransfer as DataTransfer).then(sortFiles),
    );
  });
}

function addExport(viewer: Viewer): void {
  byId('export').onclick = () => {
    const job = viewer.exportJob();
    if (!job) return;
    byId('job-text').textContent = job.text;
    byId('job-command').textContent = job.command;
    byId('job-place').textContent = job.beside.length > 0 ? ` beside ${job.beside.join(' and ')}` : '';
    byId('job-note').textContent = job.note ?? '';
    byId('job-copy').textContent = 'Copy';
    byId('job-download').onclick = () => download(job.fileName, new Blob([job.text], { type: 'application/json' }));
    byId('job-copy').onclick = async () => {
      await navigator.clipboard.writeText(job.text);
      byId('job-copy').textContent = 'Copied';
    };
    byId<HTMLDialogElement>('job').showModal();
  };
}

function addShortcuts(): void {
  addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
    if (ctrlKey || metaKey || altKey || (target as Element).closest('dialog')) return;
    if (key === 'Escape') hideError();
    const button = SHORTCUTS[key.toLowerCase()];
    if (!button) return;
    // A menu that has kept the focus would take the letter for an entry's.
    event.preventDefault();
    if (!repeat) byId(button).click();
  });
}

const deviceMenu = byId<HTMLSelectElement>('device');
deviceMenu.value = new URLSearchParams(location.search).get('device') ?? 'auto';
deviceMenu.value ||= 'auto';
const viewer = new Viewer(deviceMenu.value as DeviceChoice);
const updateControls = addControls(viewer);
const updateTree = addTreePanel(viewer);
viewer.onChange = () => {
  const name = viewer.held.model?.name;
  byId('model-name').textContent = name ?? '';
  const map = viewer.held.environment?.name;
  byId('welcome-map').textContent = map ? `${map} will light it.` : 'An .hdr or .exr map lights it.';
  document.title = name ? `${name} · splitray` : 'splitray';
  for (const id of ['settings', 'save', 'export']) byId<HTMLButtonElement>(id).disabled = !viewer.live;
  updateControls();
  updateTree();
};

byId('welcome-kinds').textContent = SCENE_EXTENSIONS.join(' ');
deviceMenu.onchange = () => viewer.setDevice(deviceMenu.value as DeviceChoice);
byId('save').onclick = () => viewer.save();
byId('meter').onclick = () => viewer.change(({ fields }) => Object.assign(fields, { exposure: 'auto' }));
byId('help').onclick = () => byId<HTMLDialogElement>('keys').showModal();
byId('dismiss').onclick = hideError;
const roomy = matchMedia('(width >= 60rem) and (height >= 40rem)');
const foldWavefront = (): boolean => byId('wavefront').toggleAttribute('open', roomy.matches);
roomy.onchange = foldWavefront;
foldWavefront();
byId('wavefront').ontoggle = () => viewer.change();
new ResizeObserver(() => viewer.change()).observe(byId('stage'));
addEventListener('unhandledrejection', ({ reason }) => showError(reason));
addOpening(viewer);
addExport(viewer);
addShortcuts();
addNavigation(viewer);
viewer.open(servedFiles());
