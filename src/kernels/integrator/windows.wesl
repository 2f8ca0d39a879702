// Windows: light samples go straight through smooth panes. A scattered ray that crosses the same panes finds the same
// light, so it keeps the density and the receiver of the vertex before them, and MIS shares the light as if they were
// not there. A solid is a pane where it is entered and left through flat, parallel faces that lie close together.
import package::geometry::surface::Surface;
import package::lights::direct::areaLampRadiance;
import package::lights::receiver::Receiver;
import package::materials::bsdf::{Bsdf, BsdfSample};
import package::materials::pane::isPane;
import package::materials::record::{GLAZING_SECTION, materials, sectionRow};
import package::paths::state::{
  PATH_IN_PANE, PATH_PAST_PANE, loadFlags, loadOrigin, loadPaneNormal, loadPanePdf, loadPaneReach, loadPaneReceiver,
  loadRayPdf, loadReceiver, loadReceiverCode, storePane, storePaneEntry
};

override HAS_WINDOWS: bool = false;
override HAS_SOLID_PANES: bool = false;

// The squared sine of a tenth of a degree.
const PARALLEL_ENOUGH = 4e-6;

// The thickest that a pane of this solid can be; 0 if it has none.
fn paneThickness(material: u32) -> f32 {
  if (!HAS_WINDOWS || !HAS_SOLID_PANES) { return 0.0; }
  return bitcast<f32>(materials[sectionRow(GLAZING_SECTION) + material].x);
}

fn areParallel(a: vec3f, b: vec3f) -> bool {
  let sine = cross(a, b);
  return dot(sine, sine) < PARALLEL_ENOUGH;
}

fn isFlatGlass(bsdf: Bsdf) -> bool { return bsdf.glass.ggx.isSmooth && areParallel(bsdf.normalWorld, bsdf.geometricNormal); }

// For a ray in the open air.
fn entersPane(surface: Surface, bsdf: Bsdf) -> bool {
  return paneThickness(surface.point.material) > 0.0 && bsdf.stackBehind != 0u && isFlatGlass(bsdf);
}

// For a ray that entered one at `entryWorld`.
fn leavesPane(surface: Surface, bsdf: Bsdf, entryWorld: vec3f, entryNormal: vec3f) -> bool {
  let thickness = abs(dot(surface.positionWorld - entryWorld, entryNormal));
  return thickness < paneThickness(surface.point.material) && bsdf.stackBehind == 0u && isFlatGlass(bsdf)
    && areParallel(entryNormal, bsdf.geometricNormal);
}

// What the light that a ray finds is weighed with.
struct Weighing {
  pdfSolidAngle: f32,
  receiverCode: u32,
  // The PATH_ flags that go with it.
  flags: u32,
}

// Gives `own` for any ray that is not on its way through a pane. Call it before the ray is stored.
fn weighingPastPanes(path: u32, surface: Surface, bsdf: Bsdf, scattered: BsdfSample, own: Weighing) -> Weighing {
  if (!HAS_WINDOWS || !scattered.isTransmission || scattered.pdfSolidAngle > 0.0) { return own; }
  let flags = loadFlags(path);
  let origin = loadOrigin(path);
  let reach = distance(origin, surface.positionWorld);
  if (HAS_SOLID_PANES && (flags & PATH_IN_PANE) != 0u) {
    if (!leavesPane(surface, bsdf, origin, loadPaneNormal(path))) { return own; }
    let kept = Weighing(loadPanePdf(path), loadPaneReceiver(path), PATH_PAST_PANE);
    storePane(path, loadPaneReach(path) + reach, 0.0, 0u);
    return kept;
  }
  let isThin = isPane(surface.point.material);
  if (bsdf.interior.x != 0u || !(isThin || entersPane(surface, bsdf))) { return own; }
  let kept = Weighing(loadRayPdf(path), loadReceiverCode(path), PATH_PAST_PANE);
  storePane(path, reachBehind(path) + reach, kept.pdfSolidAngle, kept.receiverCode);
  if (!HAS_SOLID_PANES || isThin) { return kept; }
  storePaneEntry(path, bsdf.geometricNormal);
  return Weighing(0.0, own.receiverCode, PATH_IN_PANE);
}

// From the path's receiver to the origin of its ray.
fn reachBehind(path: u32) -> f32 {
  if (!HAS_WINDOWS || (loadFlags(path) & PATH_PAST_PANE) == 0u) { return 0.0; }
  return loadPaneReach(path);
}

fn receiverBehindPanes(path: u32, direction: vec3f) -> Receiver {
  var receiver = loadReceiver(path);
  if (HAS_WINDOWS) { receiver.positionWorld -= reachBehind(path) * direction; }
  return receiver;
}

// The weighted light of the area lamps between two distances from the receiver.
fn areaLampsBetween(receiver: Receiver, wiWorld: vec3f, start: f32, end: f32, bsdfPdf: f32) -> vec3f {
  let radiance = areaLampRadiance(receiver, wiWorld, end, bsdfPdf);
  if (start <= 0.0) { return radiance; }
  return max(radiance - areaLampRadiance(receiver, wiWorld, start, bsdfPdf), vec3f(0.0));
}
