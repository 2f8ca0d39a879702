// Scattering by the BSDF and the guide together, as one technique whose density is their mixture.
import package::guide::guide::{Beacons, HAS_GUIDE, aimAtBeacon, beaconsFrom, guidedPdf};
import package::lights::direct::scatteringToward;
import package::lights::light_sample::BELOW_ONE;
import package::materials::bsdf::{Bsdf, BsdfSample, bsdfSample};

// A glossy lobe of at least this alpha is broad enough to gain from the guide.
const GUIDED_ALPHA = 0.2;

fn beaconsFor(positionWorld: vec3f, bsdf: Bsdf) -> Beacons {
  var none: Beacons;
  if (!HAS_GUIDE || bsdf.transmits) { return none; }
  let broad = bsdf.chances.diffuse + bsdf.chances.sheen + select(0.0, bsdf.chances.specular, bsdf.ggx.alpha.y >= GUIDED_ALPHA);
  if (broad <= 0.0) { return none; }
  return beaconsFrom(positionWorld, bsdf.normalWorld, broad);
}

struct GuidedSample {
  scattered: BsdfSample,
  // Its density over that of the BSDF alone.
  boost: f32,
}

fn sampleGuided(bsdf: Bsdf, beacons: Beacons, u: vec3f) -> GuidedSample {
  var scattered: BsdfSample;
  var v = u;
  if (HAS_GUIDE && u.z < beacons.share) {
    var lit = bsdf;
    let wiWorld = aimAtBeacon(beacons, u);
    let scattering = scatteringToward(&lit, wiWorld);
    if (scattering.pdfSolidAngle <= 1e-9) { return GuidedSample(scattered, 1.0); }
    scattered = BsdfSample(wiWorld, scattering.value / scattering.pdfSolidAngle, scattering.pdfSolidAngle, bsdf.interior, false);
  } else {
    if (HAS_GUIDE) { v.z = min((u.z - beacons.share) / (1.0 - beacons.share), BELOW_ONE); }
    scattered = bsdfSample(bsdf, v);
  }
  if (!HAS_GUIDE) { return GuidedSample(scattered, 1.0); }
  var boost = 1.0 - beacons.share;
  if (scattered.pdfSolidAngle > 0.0) {
    let pdf = guidedPdf(beacons, scattered.wiWorld, scattered.pdfSolidAngle);
    boost = pdf / scattered.pdfSolidAngle;
    scattered.pdfSolidAngle = pdf;
  }
  scattered.weight /= boost;
  return GuidedSample(scattered, boost);
}
