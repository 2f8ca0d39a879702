// A mix becomes one of its two materials at random, anew at each bounce. Its amount is stored as transmission.
import package::geometry::surface::Surface;
import package::materials::extras::{EXTRA_MIX, HAS_MIXES, hasExtra, materialExtras};
import package::materials::parameters::loadParameters;
import package::paths::state::{loadBounces, loadSampler};
import package::sampling::sampler::{MIX_DIMENSION, sample1};

const MIX_DEPTH = 16u;

fn chooseFromMix(found: Surface, path: u32) -> Surface {
  var surface = found;
  if (!HAS_MIXES) { return surface; }
  let key = MIX_DIMENSION + MIX_DEPTH * loadBounces(path);
  for (var depth = 0u; depth < MIX_DEPTH && hasExtra(surface.point.material, EXTRA_MIX); depth++) {
    let extras = materialExtras(surface.point.material, 0u);
    let takesSecond = sample1(loadSampler(path), key + depth) < loadParameters(surface, surface.normalWorld).transmission;
    surface.point.material = select(extras.z, extras.w, takesSecond);
  }
  return surface;
}
