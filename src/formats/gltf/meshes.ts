import type { Material as GltfMaterial, Mesh as GltfMesh, Primitive as GltfPrimitive } from '@gltf-transform/core';
import type { MappingList, Variant } from '@gltf-transform/extensions';
import type { Warn } from '../../platform/errors.ts';
import type { AssetMesh, AssetPrimitive, Influences, MorphTarget } from '../../scene/asset.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { readAttribute, readGeometry, type Site } from './primitives.ts';

export interface MeshContext {
  file: string;
  warn: Warn;
  variants: Variant[];
  materialIndex(source: GltfMaterial | null): number;
}

function readTargets(source: GltfPrimitive, rest: Geometry, site: Site): MorphTarget[] {
  return source.listTargets().map((target, index) => {
    const read = (semantic: string, base: Float32Array | undefined, ...sizes: number[]): Float32Array | undefined => {
      const accessor = base && target.getAttribute(semantic);
      if (!accessor) return undefined;
      return readAttribute(accessor, sizes, rest.positions.length / 3, site, `targets/${index}/${semantic}`);
    };
    return {
      positions: read('POSITION', rest.positions, 3),
      normals: read('NORMAL', rest.normals, 3),
      tangents: read('TANGENT', rest.tangents, 3),
      uvs: rest.uvs.map((uv, set) => read(`TEXCOORD_${set}`, uv, 2)),
      colors: read('COLOR_0', rest.colors, 3, 4),
    };
  });
}

function readInfluences(source: GltfPrimitive, vertexCount: number, site: Site): Influences[] {
  const sets: Influences[] = [];
  for (let set = 0; ; set++) {
    const [joints, weights] = [source.getAttribute(`JOINTS_${set}`), source.getAttribute(`WEIGHTS_${set}`)];
    if (!joints || !weights) return sets;
    const path = `attributes/JOINTS_${set}`;
    sets.push({
      place: `${site.place}/${path}`,
      joints: readAttribute(joints, [4], vertexCount, site, path),
      weights: readAttribute(weights, [4], vertexCount, site, `attributes/WEIGHTS_${set}`),
    });
  }
}

function readPrimitive(source: GltfPrimitive, site: Site, context: MeshContext): AssetPrimitive[] {
  const geometry = readGeometry(source, site);
  if (!geometry) return [];
  const mappings = source.getExtension<MappingList>('KHR_materials_variants')?.listMappings() ?? [];
  const materialIn = (variant: Variant): number | undefined => {
    const material = mappings.find((mapping) => mapping.listVariants().includes(variant))?.getMaterial();
    return material ? context.materialIndex(material) : undefined;
  };
  return [
    {
      geometry,
      material: context.materialIndex(source.getMaterial()),
      variantMaterials: context.variants.map(materialIn),
      targets: readTargets(source, geometry, site),
      influences: readInfluences(source, geometry.positions.length / 3, site),
      place: site.place,
    },
  ];
}

/** It is read when a pose first shows it. */
export function meshOf(source: GltfMesh, index: number, context: MeshContext): AssetMesh {
  const { file, warn } = context;
  const name = source.getName() || `mesh ${index}`;
  let primitives: AssetPrimitive[] | undefined;
  return {
    name,
    get primitives() {
      primitives ??= source.listPrimitives().flatMap((primitive, at) => {
        const site = { file, warn, place: `/meshes/${index}/primitives/${at}`, meshName: name };
        return readPrimitive(primitive, site, context);
      });
      return primitives;
    },
  };
}
