"""Renders one of race.ts's jobs with Cycles: blender --background --python race-cycles.py -- JOB OUTPUT cpu|gpu"""

import json
import math
import sys

import bpy
from mathutils import Vector

job_file, output, device = sys.argv[sys.argv.index("--") + 1 :]
with open(job_file, encoding="utf-8") as file:
    job = json.load(file)

bpy.data.batch_remove(list(bpy.data.objects))
bpy.ops.import_scene.gltf(filepath=job["scene"])
scene = bpy.context.scene


def z_up(point):
    return Vector((point[0], -point[2], point[1]))


def place_camera(view):
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(view["fov"])
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    scene.camera.location = z_up(view["position"])
    forward = z_up(view["target"]) - scene.camera.location
    scene.camera.rotation_euler = forward.to_track_quat("-Z", "Y").to_euler()


def light_world(environment):
    tree = scene.world.node_tree
    color = tree.nodes["Background"].inputs["Color"]
    if "file" not in environment:
        color.default_value = (*environment["color"], 1)
        return
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(environment["file"])
    tree.links.new(sky.outputs["Color"], color)


def use_gpu():
    """Takes the first card of the quickest kind, and never falls back on the CPU."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    offered = [kind[0] for kind in preferences.get_device_types(bpy.context)]
    for kind in ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI"):
        cards = [each for each in preferences.get_devices_for_type(kind) if each.type == kind] if kind in offered else []
        if cards:
            preferences.compute_device_type = kind
            for each in preferences.devices:
                each.use = each.id == cards[0].id
            scene.cycles.device = "GPU"
            return
    raise RuntimeError("Cycles finds no GPU")


place_camera(job["camera"])
light_world(job["environment"])
scene.render.engine = "CYCLES"
if device == "gpu":
    use_gpu()

# Only what would bias the picture is turned off. The sampler and the light tree stay as Blender ships them.
SETTINGS = {
    "samples": job["samples"],
    "seed": job["seed"],
    "use_adaptive_sampling": False,
    "use_denoising": False,
    "sample_clamp_indirect": 0,
    "blur_glossy": 0,
    "pixel_filter_type": "BOX",
    **{f"{kind}_bounces": job["maxBounces"] for kind in ("max", "diffuse", "glossy", "transmission")},
}
for name, value in SETTINGS.items():
    setattr(scene.cycles, name, value)

scene.render.resolution_x, scene.render.resolution_y = job["width"], job["height"]
scene.render.resolution_percentage = 100
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.image_settings.color_depth = "32"
scene.render.filepath = output
bpy.ops.render.render(write_still=True)
