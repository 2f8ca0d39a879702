// Takes what a graph gives into a material's parameters.
import package::geometry::surface::Surface;
import package::graph::interpreter::{graphPrograms, outputValue, runGraph};
import package::materials::normals::meshFrame;
import package::materials::open_pbr::HAS_OPEN_PBR;
import package::materials::parameters::{Parameters, applyTexel};
import package::materials::record::materials;

// After the textures' slots. The first three are directions in the world.
const SLOT_WORLD_NORMAL = 32u;
const SLOT_WORLD_CLEARCOAT_NORMAL = 33u;
const SLOT_WORLD_TANGENT = 34u;
const SLOT_NANOMETRES = 35u;
const SLOT_ANISOTROPY_STRENGTH = 36u;
const SLOT_DIFFUSE_ROUGHNESS = 37u;
const SLOT_METAL_EDGE_COLOR = 38u;
const SLOT_TRANSMISSION_COLOR = 39u;
const SLOT_CLEARCOAT_COLOR = 40u;

fn applyGraph(p: ptr<function, Parameters>, surface: Surface, woWorld: vec3f) {
  @if(CPU) const isSerial = true;
  let program = graphPrograms(surface.point.material).x;
  runGraph(program, surface, woWorld);
  let ends = materials[program];
  for (var row = ends.x; row < ends.y; row++) {
    let output = materials[row];
    let slot = output.y;
    let value = outputValue(output);
    if (slot < SLOT_WORLD_NORMAL) {
      applyTexel(p, slot, value, row);
    } else if (slot <= SLOT_WORLD_TANGENT) {
      let frame = meshFrame(surface);
      let local = vec3f(dot(frame.tangent, value.xyz), dot(frame.bitangent, value.xyz), dot(surface.normalWorld, value.xyz));
      (*p).normalTangent = select((*p).normalTangent, local, slot == SLOT_WORLD_NORMAL);
      (*p).clearcoatNormalTangent = select((*p).clearcoatNormalTangent, local, slot == SLOT_WORLD_CLEARCOAT_NORMAL);
      (*p).anisotropy = select((*p).anisotropy, vec3f(local.xy, (*p).anisotropy.z), slot == SLOT_WORLD_TANGENT);
    } else if (slot == SLOT_NANOMETRES) {
      (*p).iridescence.w = value.x;
    } else if (slot == SLOT_ANISOTROPY_STRENGTH) {
      (*p).anisotropy.z *= value.x;
    } else if (HAS_OPEN_PBR && slot == SLOT_DIFFUSE_ROUGHNESS) {
      (*p).layers.diffuseRoughness *= value.x;
    } else if (HAS_OPEN_PBR && slot == SLOT_METAL_EDGE_COLOR) {
      (*p).layers.metalEdgeColor *= value.xyz;
    } else if (HAS_OPEN_PBR && slot == SLOT_TRANSMISSION_COLOR) {
      (*p).layers.transmissionColor *= value.xyz;
    } else if (HAS_OPEN_PBR) {
      (*p).layers.clearcoatColor *= value.xyz;
    }
  }
}
