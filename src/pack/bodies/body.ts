/** Strands or deforming triangles, laid out as kernels/geometry/body.wesl describes. Materials play no part in it. */
export interface Body {
  /** One of the BODY_ kinds, with the flags that its geometry decides. */
  kind: number;
  /** How many numbers its elements take. */
  elementCount: number;
  /** Of its groups, for each span. */
  boxes: Float32Array[];
  /** The rows of its items. A triangle's word is here its number within the mesh. */
  items: Uint32Array;
  /** Of lines and curves, at each key. */
  capsules?: Float32Array[];
  vertexCount: number;
  /** For each of its vertices, the source's vertex, where they are not in the source's order. */
  order?: Uint32Array;
}
