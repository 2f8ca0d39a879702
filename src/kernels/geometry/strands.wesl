// Balls, rods and curves, in object space. A round strand is all that a ball touches as it is swept along a segment.
// The host cuts segments into pieces that are nearly straight. A piece's row: its segment's first vertex; its last
// vertex and the PIECE_ flags; where it starts and ends, as 16-bit fractions; the radius of its capsule.
import package::geometry::arena::{EXTENT_ERROR, POSITION_ERROR, geometry, geometryPair, largest};
import package::geometry::body::{
  BODY_CURVES, BODY_FLAT, BODY_KIND, BODY_POINTS, BODY_RIBBON, BODY_V_ACROSS, HAS_CURVES, HAS_POINTS, Pose, poseOf, posedRow
};
import package::geometry::octahedral::blendOctahedral;
import package::geometry::ray::{Ray, TRIANGLE_NUMBER};
import package::geometry::shapes::{Form, shapeCoordinates, shapePoint, shapeTangent, shapeUv};

const PIECE_VERTEX = 0x3fffffffu;
// Nothing carries on smoothly from there, so it has a round end.
const PIECE_CAPPED_START = 0x40000000u;
const PIECE_CAPPED_END = 0x80000000u;

const STRAND_STEPS = 6u;
// In radii: the step at which the search has ended, and how far off the surface a ray starts.
const STRAND_TOLERANCE = 0.01;
const STRAND_CLEARANCE = 1e-3;

const ball = Form(-1.0, 1.0);

// A point of a strand's surface.
struct Place {
  // Along the segment, from 0 to 1.
  along: f32,
  normal: vec3f,
  // On a strip, in radii along cross(tangent, normal).
  across: f32,
}

// Hits carry it in place of barycentrics, so its 60 bits must be those of two ordinary floats.
const PLACE_BIAS = 0x00800000u;

fn placeCoordinates(place: Place) -> vec2f {
  let square = vec2u(vec2i(shapeCoordinates(ball, place.normal) * 32767.0 + 32767.5));
  let along = u32(i32(saturate(place.along) * 262143.0 + 0.5));
  let across = u32(i32(clamp(place.across, -1.0, 1.0) * 511.0 + 511.5));
  return bitcast<vec2f>((square | (vec2u(along >> 4u, (along & 15u) | (across << 4u)) << vec2u(16u))) + PLACE_BIAS);
}

fn placeAt(coordinates: vec2f) -> Place {
  let bits = bitcast<vec2u>(coordinates) - PLACE_BIAS;
  let high = vec2i(bits >> vec2u(16u));
  let square = vec2f(vec2i(bits & vec2u(0xffffu)) - 32767) / 32767.0;
  return Place(f32((high.x << 4u) | (high.y & 15)) / 262143.0, shapePoint(ball, square), f32((high.y >> 4u) - 511) / 511.0);
}

struct StrandHit {
  // Not above 0 for a miss.
  distance: f32,
  place: Place,
}

fn noStrandHit() -> StrandHit { return StrandHit(0.0, Place(0.0, vec3f(0.0, 0.0, 1.0), 0.0)); }

// `centre` is measured from the point at `shift` along the ray, and its w is the radius. `side` is 1 for where the ray
// enters, and -1 for where it leaves. Here and below, the ray's direction is a unit vector.
fn meetBall(centre: vec4f, along: f32, shift: f32, direction: vec3f, side: f32) -> StrandHit {
  let depth = dot(centre.xyz, direction);
  let offset = centre.xyz - depth * direction;
  let halfSquared = centre.w * centre.w - dot(offset, offset);
  if (halfSquared <= 0.0) { return noStrandHit(); }
  let back = side * sqrt(halfSquared);
  return StrandHit(shift + (depth - back), Place(along, -(offset + back * direction) / centre.w, 0.0));
}

// The centre and radius at t are a + b t + c t^2 + d t^3.
struct Segment { a: vec4f, b: vec4f, c: vec4f, d: vec4f }

fn segmentOf(pose: Pose, kind: u32, piece: vec4u) -> Segment {
  let first = posedRow(pose, piece.x);
  let span = posedRow(pose, piece.y & PIECE_VERTEX) - first;
  if ((kind & BODY_KIND) != BODY_CURVES) { return Segment(first, span, vec4f(0.0), vec4f(0.0)); }
  let second = 3.0 * (posedRow(pose, piece.x + 1u) - first);
  let third = 3.0 * (posedRow(pose, piece.x + 2u) - first);
  return Segment(first, second, third - 2.0 * second, span - third + second);
}

fn centreAt(s: Segment, t: f32) -> vec4f { return s.a + t * (s.b + t * (s.c + t * s.d)); }

// It keeps off the ends, where control points that coincide leave no direction.
fn slopeAt(s: Segment, along: f32) -> vec4f {
  let t = clamp(along, 1e-3, 0.999);
  return s.b + t * (2.0 * s.c + 3.0 * t * s.d);
}

fn pieceRange(piece: vec4u) -> vec2f { return vec2f(vec2i(vec2u(piece.z & 0xffffu, piece.z >> 16u))) / 65535.0; }

fn unitOr(v: vec3f, otherwise: vec3f) -> vec3f {
  let size = largest(abs(v));
  return select(otherwise, normalize(v / max(size, 1e-30) + vec3f(0.0, 0.0, f32(size <= 1e-30))), size > 1e-30);
}

// Of the balls centre + step * slope, the step to the one that the ray enters first or leaves last, or else to the one
// that it comes nearest to. Both are in a frame whose origin is on the ray.
fn stepToBall(centre: vec4f, slope: vec4f, direction: vec3f, side: f32) -> f32 {
  // In radii and along a unit tangent, so that no product leaves the range of f32.
  let radius = max(centre.w, 1e-12 * largest(abs(centre.xyz)) + 1e-30);
  let speed = max(length(slope.xyz), 1e-30);
  let offset = (centre.xyz - dot(centre.xyz, direction) * direction) / radius;
  let rise = dot(slope.xyz, direction) / speed;
  let drift = slope.xyz / speed - rise * direction;
  let growth = clamp(slope.w / speed, -0.9999, 0.9999);
  // The squared half chord is -a step^2 + 2 b step + c.
  var a = dot(drift, drift) - growth * growth;
  a = select(a, 1e-12, abs(a) < 1e-12);
  let b = growth - dot(offset, drift);
  let c = 1.0 - dot(offset, offset);
  let steepness = 1.0 - growth * growth;
  let discriminant = a * c + b * b;
  let lead = side * rise * sqrt(max(discriminant, 0.0) / steepness);
  var step = (b - lead) / a;
  if (b * lead > 0.0) { step = (b * b - rise * rise * c) / (steepness * (b + lead)); }
  // A ray within the cone's own angle of its axis meets the wide end, and not the cone's mirror image past its tip.
  if (a < 0.0 && growth * step < -1.0) { step = sign(growth) * 1e12; }
  return step * radius / speed;
}

// The step to where the centre passes nearest to the ray.
fn stepToRay(centre: vec3f, slope: vec3f, direction: vec3f) -> f32 {
  let drift = slope - dot(slope, direction) * direction;
  return -dot(centre, drift) / max(dot(drift, drift), 1e-12 * dot(slope, slope) + 1e-37);
}

// Where a strip faces. A ribbon turns from one end's normal to the other's.
fn stripNormal(body: u32, piece: vec4u, t: f32, tangent: vec3f, direction: vec3f) -> vec3f {
  var normal = -direction;
  if ((geometry[body].x & BODY_RIBBON) != 0u) {
    let first = geometry[body + 2u].z;
    let words = vec2u(geometryPair(first + piece.x).x, geometryPair(first + (piece.y & PIECE_VERTEX)).x);
    normal = blendOctahedral(words.xyy, vec3f(1.0 - t, t, 0.0));
  }
  return unitOr(normal - dot(normal, tangent) * tangent, -direction);
}

// Each step replaces the curve by its tangent cone or strip, and solves that exactly, much as Reshetov and Luebke's
// "Phantom Ray-Hair Intersector" (2018) does. A rod takes one step.
fn meetPiece(body: u32, piece: vec4u, ray: Ray, side: f32) -> StrandHit {
  let kind = geometry[body].x;
  let direction = ray.direction;
  let range = pieceRange(piece);
  var t = 0.5 * (range.x + range.y);
  var segment = segmentOf(poseOf(body), kind, piece);
  segment.a -= vec4f(ray.origin, 0.0);
  var centre = centreAt(segment, t);
  var slope = slopeAt(segment, t);
  // From here on the origin is beside the piece, where numbers are small.
  let shift = dot(centre.xyz, direction);
  segment.a -= vec4f(shift * direction, 0.0);
  centre = centreAt(segment, t);

  let isStrip = (kind & (BODY_FLAT | BODY_RIBBON)) != 0u;
  var wanted = t;
  for (var step = 0u; step < STRAND_STEPS; step++) {
    if (!isStrip) {
      wanted = t + stepToBall(centre, slope, direction, side);
    } else if (step == 0u || (kind & BODY_FLAT) != 0u) {
      wanted = t + stepToRay(centre.xyz, slope.xyz, direction);
    } else {
      let tangent = unitOr(slope.xyz, direction);
      let sideways = cross(tangent, stripNormal(body, piece, t, tangent, direction));
      // Seen along `sideways`, the ribbon is its own centre line.
      let edgeOn = cross(sideways, direction);
      let approach = dot(slope.xyz, edgeOn);
      if (abs(approach) <= 1e-6 * length(slope.xyz)) { return noStrandHit(); }
      wanted = t - dot(centre.xyz, edgeOn) / approach;
    }
    let next = clamp(wanted, range.x, range.y);
    let moved = abs(next - t) * length(slope.xyz);
    t = next;
    centre = centreAt(segment, t);
    slope = slopeAt(segment, t);
    if (moved <= STRAND_TOLERANCE * centre.w && (step > 0u || (kind & BODY_RIBBON) == 0u)) { break; }
  }

  // What lies past an open end is the next piece's. They overlap a little, so that no ray slips between them.
  let isCapped = !isStrip && (piece.y & select(PIECE_CAPPED_END, PIECE_CAPPED_START, wanted < t)) != 0u;
  if (!isCapped && abs(wanted - t) * length(slope.xyz) > STRAND_TOLERANCE * centre.w + 1e-5 * length(slope.xyz)) {
    return noStrandHit();
  }
  if (centre.w <= 0.0) { return noStrandHit(); }
  if (!isStrip) { return meetBall(centre, t, shift, direction, side); }
  let tangent = unitOr(slope.xyz, direction);
  let normal = stripNormal(body, piece, t, tangent, direction);
  let facing = dot(normal, direction);
  if (abs(facing) < 1e-6) { return noStrandHit(); }
  let depth = dot(centre.xyz, normal) / facing;
  let across = dot(depth * direction - centre.xyz, cross(tangent, normal)) / centre.w;
  // A flat strip would turn to face every ray that leaves it.
  let height = (shift + depth) * abs(facing) / centre.w;
  if (abs(across) > 1.0 || height < select(2.0 * STRAND_TOLERANCE, 1.01, (kind & BODY_FLAT) != 0u)) { return noStrandHit(); }
  return StrandHit(shift + depth, Place(t, normal, across));
}

fn isCloud(body: u32) -> bool { return HAS_POINTS && (!HAS_CURVES || (geometry[body].x & BODY_KIND) == BODY_POINTS); }

fn elementOf(body: u32, triangle: u32) -> u32 { return triangle - (geometry[body].y & TRIANGLE_NUMBER); }
fn pieceOf(body: u32, element: u32) -> vec4u { return geometry[geometry[body].w + element]; }

fn meetElement(body: u32, element: u32, ray: Ray, side: f32) -> StrandHit {
  const isRare = true;
  if (isCloud(body)) { return meetBall(posedRow(poseOf(body), element) - vec4f(ray.origin, 0.0), 0.0, 0.0, ray.direction, side); }
  if (!HAS_CURVES) { return noStrandHit(); }
  return meetPiece(body, pieceOf(body, element), ray, side);
}

// The centre and radius of a ball that holds the element.
fn ballAround(body: u32, element: u32) -> vec4f {
  if (isCloud(body)) { return posedRow(poseOf(body), element); }
  let piece = pieceOf(body, element);
  let range = pieceRange(piece);
  let segment = segmentOf(poseOf(body), geometry[body].x, piece);
  let t = 0.5 * (range.x + range.y);
  return vec4f(centreAt(segment, t).xyz, bitcast<f32>(piece.w) + (t - range.x) * length(slopeAt(segment, t).xyz));
}

// The vertices that a place lies between, and what textures see there.
struct StrandPoint {
  ends: vec2u,
  along: f32,
  uv: vec2f,
}

fn strandPoint(body: u32, triangle: u32, coordinates: vec2f) -> StrandPoint {
  const isRare = true;
  let place = placeAt(coordinates);
  let element = elementOf(body, triangle);
  var point = StrandPoint(vec2u(element), place.along, vec2f(place.along, 0.5 + 0.5 * place.across));
  if (isCloud(body)) {
    point.uv = shapeUv(ball, place.normal);
  } else {
    point.ends = pieceOf(body, element).xy & vec2u(PIECE_VERTEX);
  }
  let first = geometry[body + 2u].y;
  if (first != 0u) {
    let uv = mix(bitcast<vec2f>(geometryPair(first + point.ends.x)), bitcast<vec2f>(geometryPair(first + point.ends.y)), place.along);
    point.uv = vec2f(uv.x, select(uv.y, point.uv.y, (geometry[body].x & BODY_V_ACROSS) != 0u));
  }
  return point;
}

struct StrandSurface {
  position: vec3f,
  normal: vec3f,
  tangent: vec4f,
  clearance: f32,
}

fn strandSurface(body: u32, triangle: u32, coordinates: vec2f) -> StrandSurface {
  const isRare = true;
  let place = placeAt(coordinates);
  let element = elementOf(body, triangle);
  let kind = geometry[body].x;
  var centre: vec4f;
  var tangent = shapeTangent(ball, place.normal);
  var offset = place.normal;
  var extent = 0.0;
  if (isCloud(body)) {
    centre = posedRow(poseOf(body), element);
  } else {
    let segment = segmentOf(poseOf(body), kind, pieceOf(body, element));
    centre = centreAt(segment, place.along);
    tangent = vec4f(unitOr(slopeAt(segment, place.along).xyz, tangent.xyz), -1.0);
    extent = largest((abs(segment.b) + abs(segment.c) + abs(segment.d)).xyz);
    if ((kind & (BODY_FLAT | BODY_RIBBON)) != 0u) { offset = place.across * cross(tangent.xyz, place.normal); }
  }
  let position = centre.xyz + centre.w * offset;
  let clearance = STRAND_CLEARANCE * centre.w + 2.0 * POSITION_ERROR * largest(abs(position)) + 2.0 * EXTENT_ERROR * extent;
  return StrandSurface(position, place.normal, tangent, clearance);
}
