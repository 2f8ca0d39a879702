// GLSL for reading back. Each fills a render target, whose first row is at `place.y` = 0.
import {
  ACESFilmicToneMapping,
  AgXToneMapping,
  CineonToneMapping,
  LinearToneMapping,
  NoToneMapping,
  ReinhardToneMapping,
} from 'three';

export const VERTEX_SHADER = `
varying vec2 place;
void main() {
  place = uv;
  gl_Position = vec4(position.xy, 0.0, 1.0);
}`;

/** `kind` counts through a `Recipe`'s kinds. */
export const RECIPE_SHADER = `
uniform sampler2D first, second;
uniform vec2 present, scale;
uniform int kind;
uniform bool isEncoded, lacksZ;
varying vec2 place;
void main() {
  vec4 a = mix(vec4(1.0), textureLod(first, place, 0.0), present.x);
  vec4 b = mix(vec4(1.0), textureLod(second, place, 0.0), present.y);
  if (kind == 0) a = vec4(isEncoded ? a.rgb : sRGBTransferOETF(a).rgb, a.a * b.g);
  if (kind == 2) a = vec4(1.0, a.g, b.b, 1.0);
  if (kind == 3) {
    vec2 tilt = 2.0 * a.xy - 1.0;
    float z = lacksZ ? 0.5 + 0.5 * sqrt(max(1.0 - dot(tilt, tilt), 0.0)) : a.z;
    a = vec4(0.5 + 0.5 * scale * tilt, z, 1.0);
  }
  gl_FragColor = a;
}`;

/** Top row first, with its centre toward +X and its three-quarter column toward +Z. */
export const PANORAMA_SHADER = `
#include <common>
uniform samplerCube cube;
varying vec2 place;
void main() {
  float around = PI2 * (place.x - 0.5), down = PI * place.y;
  vec3 direction = vec3(cos(around) * sin(down), cos(down), sin(around) * sin(down));
  // A sun may overflow half floats.
  gl_FragColor = clamp(textureLod(cube, direction, 0.0), 0.0, 65504.0);
}`;

export const BACKDROP_SHADER = `
#include <tonemapping_pars_fragment>
uniform sampler2D picture;
uniform int curve;
varying vec2 place;
vec3 shown(vec3 radiance) {
  if (curve == ${NoToneMapping}) return radiance;
  if (curve == ${LinearToneMapping}) return LinearToneMapping(radiance);
  if (curve == ${ReinhardToneMapping}) return ReinhardToneMapping(radiance);
  if (curve == ${CineonToneMapping}) return CineonToneMapping(radiance);
  if (curve == ${ACESFilmicToneMapping}) return ACESFilmicToneMapping(radiance);
  if (curve == ${AgXToneMapping}) return AgXToneMapping(radiance);
  return NeutralToneMapping(radiance);
}
void main() {
  vec4 texel = texture2D(picture, vec2(place.x, 1.0 - place.y));
  gl_FragColor = sRGBTransferOETF(vec4(shown(texel.rgb), texel.a));
}`;
