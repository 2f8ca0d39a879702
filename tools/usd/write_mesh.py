"""Writes FOLDER/mesh.usdc from the raw arrays in FOLDER.

python write_mesh.py FOLDER vertex|faceVarying
"""
import sys

from pxr import Sdf, Usd, UsdGeom, Vt

folder, interpolation = sys.argv[1:]


def array(name, kind, code, size):
    with open(f'{folder}/{name}', 'rb') as file:
        raw = file.read()
    return kind.FromBuffer(memoryview(raw).cast(code, (len(raw) // (4 * size), size)))


stage = Usd.Stage.CreateNew(f'{folder}/mesh.usdc')
mesh = UsdGeom.Mesh.Define(stage, '/Mesh')
indices = array('indices', Vt.IntArray, 'i', 1)
mesh.CreateSubdivisionSchemeAttr('none')
mesh.CreateFaceVertexCountsAttr(Vt.IntArray(len(indices) // 3, [3]))
mesh.CreateFaceVertexIndicesAttr(indices)
mesh.CreatePointsAttr(array('points', Vt.Vec3fArray, 'f', 3))
mesh.CreateNormalsAttr(array('normals', Vt.Vec3fArray, 'f', 3))
mesh.SetNormalsInterpolation(interpolation)
st = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar('st', Sdf.ValueTypeNames.TexCoord2fArray, interpolation)
st.Set(array('st', Vt.Vec2fArray, 'f', 2))
stage.Save()
