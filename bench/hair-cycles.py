"""The hair of effects.ts in Blender Cycles: blender --background --python bench/hair-cycles.py -- CPU|GPU"""

import math
import os
import sys
import time

import bpy
import numpy
from mathutils import Vector

COUNT = 100_000
is_gpu = sys.argv[-1] == "GPU"
width, height, samples = (1920, 1080, 64) if is_gpu else (256, 144, 8)

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene

hair = numpy.arange(COUNT)[:, None]
y = 1 - (2 * hair + 1) / COUNT
turn = math.pi * (3 - math.sqrt(5)) * hair
roots = numpy.hstack([numpy.sqrt(1 - y * y) * numpy.cos(turn), y, numpy.sqrt(1 - y * y) * numpy.sin(turn)])
curls = 0.08 * numpy.sin((numpy.arange(3) + 1.7) * hair) - [0, 0.25, 0]
# Cycles passes a spline through these four points of each Bezier segment.
steps = numpy.linspace(0, 1, 4)
points = numpy.stack([roots * (0.8 + 0.6 * t) + curls * (t + 2 * t * t) / 3 for t in steps], axis=1)
curves = bpy.data.hair_curves.new("hair")
curves.add_curves([4] * COUNT)
curves.attributes["position"].data.foreach_set("vector", points.ravel())
curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", numpy.tile(0.0015 - 0.001 * steps, COUNT))

material = bpy.data.materials.new("hair")
material.use_nodes = True
bsdf = material.node_tree.nodes.new("ShaderNodeBsdfHairPrincipled")
bsdf.model, bsdf.parametrization = "CHIANG", "ABSORPTION"
bsdf.inputs["Absorption Coefficient"].default_value = [0.8 * value for value in (0.419, 0.697, 1.37)]
material.node_tree.links.new(bsdf.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
curves.materials.append(material)

sun, camera = bpy.data.lights.new("sun", "SUN"), bpy.data.cameras.new("camera")
sun.energy, sun.angle = 3, 0
camera.sensor_fit, camera.angle_y = "VERTICAL", 0.6
objects = [bpy.data.objects.new(data.name, data) for data in (curves, sun, camera)]
for each in objects:
    scene.collection.objects.link(each)
objects[1].rotation_euler = Vector((-0.48, -0.64, -0.6)).to_track_quat("-Z", "Y").to_euler()
objects[2].location = (0, 0, 5)
scene.camera = objects[2]
scene.world = bpy.data.worlds.new("sky")
scene.world.color = (0.3, 0.4, 0.6)

scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y = width, height
scene.cycles_curves.shape = "THICK"
cycles = scene.cycles
cycles.use_adaptive_sampling = cycles.use_denoising = False
cycles.max_bounces = cycles.glossy_bounces = cycles.transmission_bounces = 8
cycles.sample_clamp_indirect = 0
if is_gpu:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = "CUDA"
    preferences.refresh_devices()
    for device in preferences.devices:
        device.use = device.type == "CUDA"
    cycles.device = "GPU"


def seconds_for(count):
    clock = time.perf_counter if is_gpu else lambda: os.times().user
    cycles.samples, start = count, clock()
    bpy.ops.render.render()
    return clock() - start


# The first warms up, and the difference of the others leaves out building the scene.
seconds = [seconds_for(count) for count in (1, 1, 1 + samples)]
rate = width * height * samples / (seconds[2] - seconds[1])
print(f"100,000 hairs: {rate / 1e6:.3f} million paths/s{'' if is_gpu else ' a core'}, one sample in {seconds[1]:.1f} s")
