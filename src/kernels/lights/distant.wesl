// Directional lamps, and the choice among them and the environment, in proportion to unshadowed irradiance.
// A lamp's rows: the direction toward it, the squared chord of its angular radius | illuminance, the radius.
import package::lights::arena::{LAMP_LISTS_ROW, lights};
import package::lights::environment::{HAS_ENVIRONMENT_MAP, PI, directionToMap, environmentIrradiance, environmentMisPdf, environmentRate, environmentTint, mapRadiance, sampleEnvironment};
import package::lights::keys::{lampAxis, lampFloats};
import package::lights::light_sample::{BELOW_ONE, DELTA_PDF, INFINITE_DISTANCE, LightSample, brightness, noLightSample, scatteredWeight};
import package::lights::receiver::{Facing, Receiver};

override HAS_DIRECTIONAL_LAMPS: bool = true;
override HAS_SUN_DISCS: bool = true;

const DIRECTIONAL_LAMP_ROWS = 2u;

fn directionalLampCount() -> u32 {
  if (!HAS_DIRECTIONAL_LAMPS) { return 0u; }
  return lights[LAMP_LISTS_ROW].y;
}

fn directionalLampRow(lamp: u32) -> u32 {
  return lights[LAMP_LISTS_ROW].x + DIRECTIONAL_LAMP_ROWS * lamp;
}

fn directionalIrradiance(row: u32, facing: Facing) -> f32 {
  let light = lampFloats(row + 1u);
  return brightness(light.xyz) * saturate(dot(facing.normal, lampAxis(row).xyz) + facing.slack + light.w);
}

fn distantIrradiance(receiver: Receiver, facing: Facing) -> f32 {
  var total = environmentIrradiance(receiver);
  for (var lamp = 0u; lamp < directionalLampCount(); lamp++) {
    total += directionalIrradiance(directionalLampRow(lamp), facing);
  }
  return total;
}

// The radiance of a disc that gives a surface facing it one lux. Chords keep their precision where cosines do not.
fn discRadiance(chordSquared: f32) -> f32 {
  return 1.0 / (PI * chordSquared * (1.0 - 0.25 * chordSquared));
}

fn sampleDirectionalLamp(row: u32, u: vec2f) -> LightSample {
  let toward = lampAxis(row);
  let illuminance = lampFloats(row + 1u).xyz;
  if (!HAS_SUN_DISCS || toward.w == 0.0) { return LightSample(toward.xyz, INFINITE_DISTANCE, illuminance, DELTA_PDF); }
  let versine = 0.5 * toward.w * u.x;
  let sine = sqrt(versine * (2.0 - versine));
  let angle = (2.0 * u.y - 1.0) * PI;
  let first = normalize(cross(toward.xyz, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(toward.x) > 0.5)));
  let wiWorld = toward.xyz * (1.0 - versine) + sine * (cos(angle) * first + sin(angle) * cross(toward.xyz, first));
  let solidAngle = PI * toward.w;
  return LightSample(wiWorld, INFINITE_DISTANCE, illuminance * (discRadiance(toward.w) * solidAngle), 1.0 / solidAngle);
}

// `share` is the probability that a distant light is sampled at all. u.x picks the light.
fn sampleDistant(receiver: Receiver, facing: Facing, share: f32, u: vec4f) -> LightSample {
  var chosenIrradiance = environmentIrradiance(receiver);
  var total = chosenIrradiance;
  var chosenRow = 0u;
  var pick = u.x;
  for (var lamp = 0u; lamp < directionalLampCount(); lamp++) {
    let irradiance = directionalIrradiance(directionalLampRow(lamp), facing);
    if (irradiance <= 0.0) { continue; }
    total += irradiance;
    let chance = irradiance / total;
    if (pick < chance) {
      chosenRow = directionalLampRow(lamp);
      chosenIrradiance = irradiance;
      pick = min(pick / chance, BELOW_ONE);
    } else {
      pick = min((pick - chance) / (1.0 - chance), BELOW_ONE);
    }
  }
  var light = noLightSample();
  if (total <= 0.0) { return light; }
  var probability = share;
  if (HAS_DIRECTIONAL_LAMPS) { probability *= chosenIrradiance / total; }
  if (HAS_DIRECTIONAL_LAMPS && chosenRow != 0u) {
    light = sampleDirectionalLamp(chosenRow, u.zw);
  } else if (HAS_ENVIRONMENT_MAP) {
    let rate = environmentRate(receiver);
    if (pick >= rate) { return light; }
    probability *= rate;
    light = sampleEnvironment(receiver, facing, u.yzw);
  }
  light.radianceOverPdf /= probability;
  light.misPdf *= probability;
  return light;
}

// The MIS-weighted radiance along a scattered ray that leaves the scene.
fn distantRadiance(receiver: Receiver, facing: Facing, share: f32, wiWorld: vec3f, bsdfPdf: f32) -> vec3f {
  var sharePerIrradiance = 0.0;
  if (HAS_DIRECTIONAL_LAMPS) { sharePerIrradiance = share / max(distantIrradiance(receiver, facing), 1e-30); }
  var radiance = environmentTint();
  if (HAS_ENVIRONMENT_MAP) {
    let untinted = mapRadiance(directionToMap(wiWorld));
    var probability = share;
    if (HAS_DIRECTIONAL_LAMPS) { probability = sharePerIrradiance * environmentIrradiance(receiver); }
    probability *= environmentRate(receiver);
    radiance *= untinted * scatteredWeight(bsdfPdf, probability * environmentMisPdf(receiver, facing, wiWorld, untinted));
  }
  for (var lamp = 0u; HAS_SUN_DISCS && lamp < directionalLampCount(); lamp++) {
    let row = directionalLampRow(lamp);
    let toward = lampAxis(row);
    let chord = wiWorld - toward.xyz;
    if (dot(chord, chord) >= toward.w) { continue; }
    let pdf = sharePerIrradiance * directionalIrradiance(row, facing) / (PI * toward.w);
    radiance += lampFloats(row + 1u).xyz * (discRadiance(toward.w) * scatteredWeight(bsdfPdf, pdf));
  }
  return radiance;
}
