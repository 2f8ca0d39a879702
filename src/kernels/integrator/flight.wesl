// Takes rays through media and their interfaces. It traces on by itself where it needs to,
// so that passing an interface, or a step inside a translucent solid, does not cost a round of the whole wavefront.
import package::frame::{flatIndex, frame};
import package::geometry::query::Query;
import package::geometry::ray::{FAR_AWAY, Hit, NO_HIT, Ray, TRIANGLE_NUMBER};
import package::geometry::surface::{Surface, distanceToHit, rayOriginWorld, surfaceAt};
@if(CPU) import package::geometry::wide4::traverse;
@if(!CPU) import package::geometry::wide8::traverse;
import package::integrator::windows::{areaLampsBetween, reachBehind};
import package::lights::lamps::HAS_AREA_LAMPS;
import package::lights::receiver::Receiver;
import package::materials::extras::{HAS_INTERFACES, isInterface};
import package::materials::interior::interiorTransmittance;
import package::media::medium::{
  HAS_SUBSURFACE, IN_MEDIUM, Medium, Span, channelChances, decay, evenTransmittance, flightWeight, mediumBeyond, mediumIn,
  mediumSurvival, pathMedium, pathSolids, pathSteps, sampleFlight, seedOfPath, spanIn, storeMedium
};
import package::media::phase::samplePhase;
import package::media::volume::{Collision, HAS_GLOWING_VOLUMES, HAS_VOLUMES, collide, gatherGlow, stretchOf, throughVolumes};
import package::paths::clamp::clamped;
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_BOUNCES, PATH_IDLE, addRadiance, loadBounces, loadDirection, loadFlags, loadHit, loadRayPdf, loadReceiver, loadSampler,
  loadThroughput, storeDirection, storeHit, storeOrigin, storeThroughput
};
import package::queues::queues::{FINISHED_QUEUE, MEDIUM_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE};
import package::sampling::hash::hash;
import package::sampling::sampler::{FLIGHT_DIMENSION, LAMP_FLIGHT_DIMENSION, WALK_SURVIVAL_DIMENSION, sample1, sampleAtStep};

// Between two bounces. A walk through a thick white solid is still inside after this many about once in fifty.
const MOST_STEPS = 4096u;
// A longer walk goes on in the next round, so that it does not hold up its neighbours.
const STEPS_PER_ROUND = 16u;
const MOST_INTERFACES = 128u;

// A path on its way from its last vertex, the receiver.
struct Flight {
  receiver: Receiver,
  // Past the interfaces so far, which is `travelled` from the receiver.
  ray: Ray,
  travelled: f32,
  flags: u32,
  throughput: vec3f,
  pdfSolidAngle: f32,
  medium: u32,
  steps: u32,
}

fn notASurface(queue: u32) -> Hit { return Hit(IN_MEDIUM, queue, vec2f(0.0)); }
fn scattersAt(distance: f32, g: f32) -> Hit { return Hit(IN_MEDIUM, MEDIUM_QUEUE, vec2f(distance, g)); }

fn stepNumbers(path: u32, flight: Flight, dimension: u32) -> vec4f {
  return sampleAtStep(loadSampler(path), dimension, flight.flags & PATH_BOUNCES, flight.steps);
}

fn stepSeed(path: u32, flight: Flight) -> u32 { return seedOfPath(path, (flight.flags & PATH_BOUNCES) | (flight.steps << 16u)); }

// What glows on a stretch is dimmed by all that lies before it, however far the path itself gets.
fn addGlow(path: u32, flight: Flight, medium: Medium, reach: f32) {
  let ray = flight.ray;
  let seed = hash(~stepSeed(path, flight));
  let glow = gatherGlow(stretchOf(ray.origin, ray.direction, reach), medium.number, seed);
  if (all(glow.radiance <= vec3f(0.0))) { return; }
  let left = throughVolumes(stretchOf(ray.origin, ray.direction, glow.distance), medium.number, true, hash(seed))
    * evenTransmittance(medium, ray.origin, ray.direction, glow.distance)
    * interiorTransmittance(vec2u(pathSolids(path), 0u), flight.travelled + glow.distance);
  addRadiance(path, clamped(flight.throughput * left * glow.radiance, flight.flags & PATH_BOUNCES));
}

// The lamps on a stretch count as far as a flight of their own gets, which on average is their transmittance.
fn addAreaLamps(path: u32, flight: Flight, medium: Medium, span: Span, reach: f32) {
  let extinction = medium.absorption + medium.scattering;
  let chances = channelChances(flight.throughput);
  let free = sampleFlight(extinction, chances, stepNumbers(path, flight, LAMP_FLIGHT_DIMENSION).xy);
  let end = flight.travelled + select(reach, span.start + free, free < span.length);
  let behind = reachBehind(path);
  let receiver = Receiver(flight.receiver.positionWorld - behind * flight.ray.direction, flight.receiver.code);
  var radiance = areaLampsBetween(receiver, flight.ray.direction, behind + flight.travelled, behind + end, flight.pdfSolidAngle);
  radiance *= interiorTransmittance(vec2u(pathSolids(path), 0u), end);
  addRadiance(path, clamped(flight.throughput * flightWeight(extinction, chances, free, span) * radiance, flight.flags & PATH_BOUNCES));
}

// No light is sampled inside a solid, since its own surface is in the way. Gives whether the path goes on.
fn turnInSolid(path: u32, flight: ptr<function, Flight>, g: f32, distance: f32, u: vec2f) -> bool {
  let ray = (*flight).ray;
  let bounces = (*flight).flags & PATH_BOUNCES;
  let chance = mediumSurvival((*flight).throughput);
  if (sample1(loadSampler(path), WALK_SURVIVAL_DIMENSION + MOST_STEPS * bounces + (*flight).steps) >= chance) { return false; }
  let position = ray.origin + distance * ray.direction;
  (*flight).receiver = Receiver(position, 0u);
  (*flight).ray = Ray(position, samplePhase(g, ray.direction, u));
  (*flight).travelled = 0.0;
  (*flight).flags = bounces;
  (*flight).throughput /= chance;
  (*flight).pdfSolidAngle = 0.0;
  return true;
}

// Gives what the path meets in the end.
fn fly(path: u32, flight: ptr<function, Flight>) -> Hit {
  enterMoment(path);
  var hit = loadHit(path);
  let bounces = (*flight).flags & PATH_BOUNCES;
  for (var turn = 0u; turn < MOST_INTERFACES && (*flight).steps < MOST_STEPS; turn++) {
    let ray = (*flight).ray;
    let medium = mediumIn(pathSolids(path), (*flight).medium);
    // A ray that meets nothing has slipped out of its solid through a hole.
    if (medium.isSubsurface && turn == 0u && hit.word == NO_HIT) { return hit; }
    let u = stepNumbers(path, *flight, FLIGHT_DIMENSION);
    let chances = channelChances((*flight).throughput);
    let free = sampleFlight(medium.scattering, chances, u.xy);
    if ((HAS_INTERFACES || HAS_SUBSURFACE) && turn > 0u) {
      storeOrigin(path, ray.origin, 0u);
      storeDirection(path, ray.direction, (*flight).flags);
      hit = traverse(Query(path, false), select(FAR_AWAY, free, medium.isSubsurface));
    }
    var surface: Surface;
    var reach = FAR_AWAY;
    if (HAS_INTERFACES && hit.word != NO_HIT) {
      surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
      reach = distance(ray.origin, surface.positionWorld);
    } else if (hit.word != NO_HIT) {
      reach = distanceToHit(ray.origin, hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
    }
    var collision: Collision;
    if (HAS_VOLUMES && !medium.isSubsurface) {
      if (HAS_GLOWING_VOLUMES) { addGlow(path, *flight, medium, reach); }
      collision = collide(stretchOf(ray.origin, ray.direction, reach), medium.number, (*flight).throughput, stepSeed(path, *flight));
      (*flight).throughput *= collision.weight;
      if (collision.exists) { reach = collision.distance; }
    }
    let span = spanIn(medium, ray.origin, ray.direction, reach);
    if (HAS_AREA_LAMPS && bounces > 0u && !medium.isSubsurface) { addAreaLamps(path, *flight, medium, span, reach); }
    (*flight).throughput *= flightWeight(medium.scattering, chances, free, span) * decay(medium.absorption, min(free, span.length));
    (*flight).steps++;

    if (free < span.length) {
      if (bounces > frame.maxBounces) { break; }
      if (!medium.isSubsurface) { return scattersAt((*flight).travelled + span.start + free, medium.g); }
      if (!turnInSolid(path, flight, medium.g, free, u.zw)) { break; }
      if (turn + 1u >= STEPS_PER_ROUND) { return notASurface(RAY_QUEUE); }
    } else if (HAS_VOLUMES && collision.exists) {
      (*flight).throughput *= collision.albedo;
      if (bounces > frame.maxBounces) { break; }
      return scattersAt((*flight).travelled + reach, collision.g);
    } else {
      if (!HAS_INTERFACES || hit.word == NO_HIT || !isInterface(surface.point.material)) { return hit; }
      (*flight).medium = mediumBeyond(surface, (*flight).medium, ray.direction);
      (*flight).ray.origin = rayOriginWorld(surface, ray.direction);
      (*flight).travelled += reach;
    }
  }
  return notASurface(FINISHED_QUEUE);
}

// Most rays of a scene with a translucent solid are outside it, and end where they have hit.
fn meetsAnyMedium(path: u32) -> bool {
  if (HAS_INTERFACES || HAS_VOLUMES || (HAS_AREA_LAMPS && loadBounces(path) > 0u)) { return true; }
  return mediumIn(pathSolids(path), pathMedium(path)).number != 0u;
}

// Finds where each traced ray scatters, if it does before its surface. Like routing, it goes through the pool.
// Path state: reads and writes origin, direction, throughput, hit, identity; adds area lamps and glowing volumes to radiance
@compute @workgroup_size(QUEUE_WORKGROUP)
fn crossMedia(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let path = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (path >= frame.poolSize || loadFlags(path) == PATH_IDLE) { return; }
  if (!meetsAnyMedium(path)) { return; }
  let receiver = loadReceiver(path);
  let ray = Ray(receiver.positionWorld, loadDirection(path));
  var flight = Flight(receiver, ray, 0.0, loadFlags(path), loadThroughput(path), loadRayPdf(path), pathMedium(path), pathSteps(path));
  let hit = fly(path, &flight);
  storeHit(path, hit.word, hit.instance, hit.barycentrics);
  storeThroughput(path, flight.throughput, flight.pdfSolidAngle);
  if (HAS_INTERFACES || HAS_SUBSURFACE) {
    // The origin is the receiver's again, against which the light that the ray has found is weighed.
    storeOrigin(path, flight.receiver.positionWorld, flight.receiver.code);
    storeDirection(path, flight.ray.direction, flight.flags);
    storeMedium(path, flight.medium, flight.steps);
  }
}
