"""Runs inside Blender: bakes the light map of a model that splitray has unwrapped, under a white sky and a sun.

blender --background --factory-startup --python bench/bake-cycles.py -- unwrapped.glb SIZE SAMPLES BOUNCES
"""

import sys
import time

import bpy
import numpy
from mathutils import Vector

model, *numbers = sys.argv[sys.argv.index("--") + 1 :]
size, samples, bounces = map(int, numbers)
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
bpy.ops.import_scene.gltf(filepath=model)

scene.world = bpy.data.worlds.new("sky")
scene.world.use_nodes = True
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
sun.data.energy, sun.data.angle = 5, 0.00925
sun.rotation_euler = Vector((0.3, -0.2, -1)).to_track_quat("-Z", "Y").to_euler()
scene.collection.objects.link(sun)

scene.render.engine = "CYCLES"
cycles = scene.cycles
cycles.samples = samples
cycles.use_adaptive_sampling = cycles.use_denoising = False
cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
cycles.transparent_max_bounces = 256
for kind in ("max", "diffuse", "glossy", "transmission"):
    setattr(cycles, f"{kind}_bounces", bounces)

# Cycles builds the scene anew for each object that it bakes, so they are joined. The last UV set is the map's.
meshes = [each for each in scene.objects if each.type == "MESH"]
for each in scene.objects:
    each.select_set(each in meshes)
bpy.context.view_layer.objects.active = meshes[0]
if len(meshes) > 1:
    bpy.ops.object.join()
layers = meshes[0].data.uv_layers
layers.active = layers[-1]
image = bpy.data.images.new("light", size, size, alpha=True, float_buffer=True)
for material in bpy.data.materials:
    nodes = material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image


def bake(count):
    cycles.samples = count
    wall, processor = time.perf_counter(), time.process_time()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0, use_clear=True)
    return numpy.array([time.perf_counter() - wall, time.process_time() - processor])


# The difference from one sample leaves out loading the textures and building the trees.
first = bake(1)
wall, processor = (bake(samples) - first) * samples / (samples - 1)
texels = numpy.array(image.pixels[:]).reshape(-1, 4)
filled = texels[:, 3] > 0
print(f"Cycles traced {filled.sum()} texels in {wall:.2f} s ({processor:.2f} s of CPU); mean {texels[filled, :3].mean() * numpy.pi:.3f} lux")
