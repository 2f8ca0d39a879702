// Small FBX, COLLADA, 3MF and STEP files that use most of what their readers know.
import { zipSync } from 'fflate';
import { type Entry, fbxScene, layer, properties } from './fbx.ts';
import { image } from './gltf.ts';

/** One red texel, and one that is blue and clear. */
export const PNG = await image(2, 1, [255, 0, 0, 255, 0, 0, 255, 0]).png().toBuffer();

export const zipOf = (files: Record<string, string | Uint8Array>, level: 0 | 6 = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])), {
      level,
      mtime: new Date(2020, 0),
    }),
  );

export const doubles = (...values) => Float64Array.from(values);
export const integers = (...values) => Int32Array.from(values);
export const TICKS = 46_186_158_000n;

/** Its corners are the ends of the three axes. */
export const triangle = (id, ...more: Entry[]): Entry => [
  'Geometry',
  [id, 'Geometry::', 'Mesh'],
  [['Vertices', [doubles(1, 0, 0, 0, 1, 0, 0, 0, 1)]], ['PolygonVertexIndex', [integers(0, 1, ~2)]], ...more],
];
export const object = (kind, id, subkind, values = {}, ...more: Entry[]): Entry => [
  kind,
  [id, `${kind}::${kind}${id}`, subkind],
  [properties(values), ...more],
];
/** From one value to another, over two seconds. */
export const curve = (id, from, to, flags = 4, words = [0, 0, 0, 0]): Entry =>
  object(
    'AnimationCurve',
    id,
    '',
    {},
    ['KeyTime', [BigInt64Array.of(0n, 2n * TICKS)]],
    ['KeyValueFloat', [Float32Array.of(from, to)]],
    ['KeyAttrFlags', [integers(flags)]],
    ['KeyAttrDataFloat', [Float32Array.from(words)]],
    ['KeyAttrRefCount', [integers(2)]],
  );

/** A textured triangle whose first corner follows a rising bone and whose second has a blend shape; a camera; a lamp. */
export const FBX = fbxScene(
  [
    triangle(
      1,
      layer('Normal', 'ByPolygon', ['Normals', [doubles(0, 0, 2)]]),
      layer(
        'UV',
        'ByPolygonVertex',
        ['UV', [doubles(0, 0, 1, 0.25, 0, 1, 9, 9, 9, 9, 9, 9, 9, 9)]],
        ['UVIndex', [integers(1, 0, 2)]],
      ),
      layer('Color', 'ByVertice', ['Colors', [doubles(1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1)]]),
      layer('Material', 'AllSame', ['Materials', [integers(0)]]),
    ),
    object('Model', 2, 'Mesh', { 'Lcl Translation': [0, 0, 0], GeometricScaling: [1, 1, 1], InheritType: 0 }),
    object('Model', 3, 'LimbNode', { 'Lcl Translation': [5, 0, 0], 'Lcl Rotation': [0, 0, 0] }),
    object('Deformer', 4, 'Skin'),
    object(
      'Deformer',
      5,
      'Cluster',
      {},
      ['Indexes', [integers(0)]],
      ['Weights', [doubles(1)]],
      ['Transform', [doubles(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -5, 0, 0, 1)]],
    ),
    object('Deformer', 6, 'BlendShape'),
    object('Deformer', 7, 'BlendShapeChannel', { DeformPercent: 0 }, ['FullWeights', [doubles(50, 100)]]),
    object('Geometry', 8, 'Shape', {}, ['Indexes', [integers(1)]], ['Vertices', [doubles(0, 4, 0)]]),
    object('Geometry', 9, 'Shape', {}, ['Indexes', [integers(1)]], ['Vertices', [doubles(0, 6, 0)]]),
    object('Material', 10, '', { DiffuseColor: [0, 0, 0], DiffuseFactor: 0.5, ShininessExponent: 30, Opacity: 1 }),
    object('Texture', 11, '', { Scaling: [2, 3, 1], Translation: [0.5, 0, 0], WrapModeV: 1 }, [
      'RelativeFilename',
      ['C:\\art\\skin.png'],
    ]),
    object('Video', 12, 'Clip', {}, ['Filename', ['C:\\art\\skin.png']], ['Content', [PNG]]),
    object('AnimationStack', 13, '', { LocalStop: 2n * TICKS }),
    object('AnimationLayer', 14, ''),
    object('AnimationCurveNode', 15, ''),
    curve(16, 0, 2),
    object('AnimationCurveNode', 17, ''),
    curve(18, 0, 100),
    object('Model', 19, 'Camera', { 'Lcl Translation': [0, 0, 9] }),
    object('NodeAttribute', 20, 'Camera', { ApertureMode: 3, FocalLength: 25.4, FilmWidth: 2, FilmHeight: 1 }),
    object('Model', 21, 'Light', { 'Lcl Translation': [0, 2, 0] }),
    object('NodeAttribute', 22, 'Light', { LightType: 2, Intensity: 50, OuterAngle: 60 }),
  ],
  [
    [1, 2],
    [2, 0],
    [3, 0],
    [4, 1],
    [5, 4],
    [3, 5],
    [6, 1],
    [7, 6],
    [8, 7],
    [9, 7],
    [10, 2],
    [11, 10, 'DiffuseColor'],
    [11, 10, 'TransparentColor'],
    [14, 13],
    [15, 14],
    [15, 3, 'Lcl Translation'],
    [16, 15, 'd|Y'],
    [17, 14],
    [17, 7, 'DeformPercent'],
    [18, 17, 'd|DeformPercent'],
    [20, 19],
    [2, 19, 'LookAtProperty'],
    [22, 21],
  ],
);

const oldKeys = (...keys): Entry[] => [
  ['Default', [0]],
  ['Key', keys],
];
/** Version 6: the mesh is in the model, objects go by name, and textures are bound by a layer. */
export const OLD_FBX: Entry[] = [
  ['FBXHeaderExtension', [], [['FBXVersion', [6100]]]],
  [
    'Objects',
    [],
    [
      [
        'Model',
        ['Model::tri', 'Mesh'],
        [
          ['Properties60', [], [['Property', ['Lcl Translation', 'Vector', 'A+', 0, 0, 0]]]],
          ['Vertices', [100, 0, 0, 0, 100, 0, 0, 0, 100]],
          ['PolygonVertexIndex', [0, 1, -3]],
          layer('Texture', 'AllSame', ['TextureId', [0]]),
          [
            'Shape',
            ['up'],
            [
              ['Indexes', [1]],
              ['Vertices', [0, 100, 0]],
            ],
          ],
        ],
      ],
      ['Model', ['Model::Producer Top', 'Camera'], []],
      ['Material', ['Material::paint', ''], []],
      ['Texture', ['Texture::map', ''], [['FileName', ['D:\\maps\\skin.png']]]],
    ],
  ],
  [
    'Connections',
    [],
    [
      ['Connect', ['OO', 'Material::paint', 'Model::tri']],
      ['Connect', ['OO', 'Texture::map', 'Model::tri']],
    ],
  ],
  [
    'Takes',
    [],
    [
      [
        'Take',
        ['walk'],
        [
          ['LocalTime', [0n, 2n * TICKS]],
          [
            'Model',
            ['Model::tri'],
            [
              [
                'Channel',
                ['Transform'],
                [['Channel', ['T'], [['Channel', ['X'], oldKeys(0n, 0, 'U', 's', 0, 0, 'n', 2n * TICKS, 200, 'L')]]]],
              ],
              ['Channel', ['up'], oldKeys(0n, 0, 'C', 's', TICKS, 100, 'L')],
            ],
          ],
        ],
      ],
    ],
  ],
];

export const source = (id, stride, values) =>
  `<source id="${id}"> <float_array> ${values} </float_array> <technique_common> <accessor stride="${stride}"/> </technique_common> </source>`;
const names = (id, values) => `<source id="${id}"> <Name_array> ${values} </Name_array> </source>`;
const input = (semantic, id, offset = 0) => `<input semantic="${semantic}" source="#${id}" offset="${offset}"/>`;
export const daeGeometry = (id, points, rest) =>
  `<geometry id="${id}"> <mesh> ${source(`${id}-p`, 3, points)} <vertices id="${id}-v"> ${input('POSITION', `${id}-p`)} </vertices> ${rest.replaceAll('VERTEX', input('VERTEX', `${id}-v`))} </mesh> </geometry>`;
export const daeFile = (geometries, nodes, rest = '') => `<?xml version="1.0"?>
<COLLADA> ${rest} <library_geometries> ${geometries} </library_geometries>
<library_visual_scenes> <visual_scene id="scene"> ${nodes} </visual_scene> </library_visual_scenes> </COLLADA>`;

/** The same model as `FBX`, but for a plain morph. */
export const DAE = daeFile(
  daeGeometry(
    'tri',
    '1 0 0 0 1 0 0 0 1',
    `${source('uv', 2, '0 0 1 0.25 0 1')} <polylist material="face"> VERTEX ${input('TEXCOORD', 'uv', 1)} <vcount> 3 </vcount> <p> 0 1 1 0 2 2 </p> </polylist>`,
  ) + daeGeometry('tall', '1 0 0 0 7 0 0 0 1', ''),
  `<node id="bone" sid="b"> <translate sid="t"> 5 0 0 </translate> <rotate sid="r"> 0 0 1 0 </rotate> </node>
  <node name="body"> <instance_controller url="#skin"> <skeleton>#bone</skeleton> <bind_material> <technique_common> <instance_material symbol="face" target="#paint"/> </technique_common> </bind_material> </instance_controller> </node>
  <node name="eye"> <lookat> 0 0 9 0 0 0 0 1 0 </lookat> <instance_camera url="#camera"/> <instance_light url="#light"/> </node>`,
  `<asset> <unit meter="1"/> <up_axis>Y_UP</up_axis> </asset>
  <library_images> <image id="picture"> <init_from>file:///C:/my%20art/skin.png</init_from> </image> </library_images>
  <library_materials> <material id="paint"> <instance_effect url="#effect"/> </material> </library_materials>
  <library_effects> <effect id="effect"> <profile_COMMON>
    <newparam sid="surface"> <surface> <init_from>picture</init_from> </surface> </newparam>
    <newparam sid="sampler"> <sampler2D> <source>surface</source> <wrap_t>CLAMP</wrap_t> </sampler2D> </newparam>
    <technique> <phong> <diffuse> <texture texture="sampler" texcoord="uv"/> </diffuse> <shininess> <float> 30 </float> </shininess>
    <transparent opaque="RGB_ZERO"> <color> 0.25 0.25 0.25 1 </color> </transparent> </phong> </technique>
  </profile_COMMON> </effect> </library_effects>
  <library_cameras> <camera id="camera"> <optics> <technique_common> <perspective> <xfov> 90 </xfov> <aspect_ratio> 2 </aspect_ratio> </perspective> </technique_common> </optics> </camera> </library_cameras>
  <library_lights> <light id="light"> <technique_common> <spot> <color> 1 1 1 </color> <falloff_angle> 60 </falloff_angle> </spot> </technique_common> </light> </library_lights>
  <library_controllers>
    <controller id="morph"> <morph source="#tri"> ${names('shapes', 'tall')} ${source('amounts', 1, '0')} <targets> ${input('MORPH_TARGET', 'shapes')} ${input('MORPH_WEIGHT', 'amounts')} </targets> </morph> </controller>
    <controller id="skin"> <skin source="#morph"> ${names('joints', 'b')} ${source('binds', 16, '1 0 0 -5 0 1 0 0 0 0 1 0 0 0 0 1')} ${source('weights', 1, '1')}
      <joints> ${input('JOINT', 'joints')} ${input('INV_BIND_MATRIX', 'binds')} </joints>
      <vertex_weights> ${input('JOINT', 'joints')} ${input('WEIGHT', 'weights', 1)} <vcount> 1 0 0 </vcount> <v> 0 0 </v> </vertex_weights> </skin> </controller>
  </library_controllers>
  <library_animations> <animation> ${source('times', 1, '0 2')} ${source('rise', 1, '0 2')} ${source('grow', 1, '0 1')} ${names('shape', 'BEZIER BEZIER')}
    ${source('in', 2, '0 0 1.5 1.5')} ${source('out', 2, '0.5 0.5 2 2')}
    <sampler id="s1"> ${input('INPUT', 'times')} ${input('OUTPUT', 'rise')} ${input('INTERPOLATION', 'shape')} ${input('IN_TANGENT', 'in')} ${input('OUT_TANGENT', 'out')} </sampler>
    <sampler id="s2"> ${input('INPUT', 'times')} ${input('OUTPUT', 'grow')} </sampler>
    <channel source="#s1" target="bone/t.Y"/> <channel source="#s2" target="amounts(0)"/>
  </animation> </library_animations>`,
);

export const model3mf = (resources, items, unit = 'meter') => `<?xml version="1.0"?>
<model unit="${unit}">
<resources> ${resources} </resources>
<build> ${items} </build> </model>`;
/** One triangle for each of `triangles`, which are their further attributes. */
export const object3mf = (attributes, ...triangles) => `<object ${attributes}> <mesh>
<vertices>\n<vertex x="1" y="0" z="0"/>\n<vertex z='0' y = "1" x="0"></vertex> <!-- <vertex x="9" y="9" z="9"/> --> <vertex x="0" y="0" z="1" />\n</vertices>
<triangles> ${triangles.map((more) => `<triangle v1="0" v2="1" v3="2" ${more}/>`).join('\n')} </triangles> </mesh> </object>`;

export const MODEL_3MF = model3mf(
  `<m:pbmetallicdisplayproperties id="9"> <m:pbmetallic metallicness="0" roughness="1"/> <m:pbmetallic metallicness="1" roughness="0.25"/> </m:pbmetallicdisplayproperties>
  <basematerials id="1" m:displaypropertiesid="9"> <base name="red" displaycolor="#FF000000"/> <base name="blue" displaycolor="#0000FF"/> </basematerials>
  <m:colorgroup id="2"> <m:color color="#00FF00"/> <m:color color="#808080FF"/> </m:colorgroup>
  <m:texture2d id="3" path="/3D/skin%20a.png" tilestylev="mirror"/>
  <m:texture2dgroup id="4" texid="3"> <m:tex2coord u="0" v="0"/> <m:tex2coord u="1" v="0.25"/> </m:texture2dgroup>
  <m:compositematerials id="5" matid="1" matindices="0 1"> <m:composite values="1 3"/> </m:compositematerials>
  <m:multiproperties id="6" pids="2 4"> <m:multi pindices="0 1"/> </m:multiproperties>
  ${object3mf('id="7" name="part" pid="1" pindex="0"', '', 'p1="1"', 'pid="2" p1="0" p2="1" p3="0"', 'pid="4" p1="1" p2="0" p3="0"', 'pid="5" p1="0"', 'pid="6" p1="0"')}
  <object id="8"> <components> <component objectid="7" transform="1 0 0 0 1 0 0 0 1 0 0 0"/> </components> </object>`,
  '<item objectid="8"/>',
);
export const package3mf = (model, more = {}) => zipOf({ '3D/3dmodel.model': model, '3D/skin a.png': PNG, ...more }, 0);

const stepFile = (body) => `ISO-10303-21;
HEADER; FILE_DESCRIPTION((''),'2;1'); FILE_NAME('','',(''),(''),'','',''); FILE_SCHEMA(('AUTOMOTIVE_DESIGN')); ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('design'); #2=PRODUCT_CONTEXT('',#1,'mechanical'); #3=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#4=(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.)); #5=(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.));
#6=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#4,#5)) REPRESENTATION_CONTEXT('',''));
#7=CARTESIAN_POINT('',(0.,0.,0.)); #8=AXIS2_PLACEMENT_3D('',#7,$,$);
${body}
ENDSEC;
END-ISO-10303-21;
`;
/** Takes the numbers from `id` to `id + 5`: its definition is `id + 2`, and its representation `id + 5`. */
const product = (id, name, shape = "SHAPE_REPRESENTATION('',(#8),#6)") => `#${id}=PRODUCT('${name}','${name}','',(#2));
#${id + 1}=PRODUCT_DEFINITION_FORMATION('','',#${id}); #${id + 2}=PRODUCT_DEFINITION('','',#${id + 1},#3);
#${id + 3}=PRODUCT_DEFINITION_SHAPE('','',#${id + 2}); #${id + 4}=SHAPE_DEFINITION_REPRESENTATION(#${id + 3},#${id + 5}); #${id + 5}=${shape};`;

/** A red disc about the origin, 1 cm in radius, that faces +Z. */
export const STEP_DISC = stepFile(`${product(10, 'disc', "MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#8,#29),#6)")}
#20=CARTESIAN_POINT('',(1.,0.,0.)); #21=VERTEX_POINT('',#20); #22=CIRCLE('',#8,1.); #23=EDGE_CURVE('',#21,#21,#22,.T.);
#24=ORIENTED_EDGE('',*,*,#23,.T.); #25=EDGE_LOOP('',(#24)); #26=FACE_OUTER_BOUND('',#25,.T.); #30=PLANE('',#8);
#27=ADVANCED_FACE('',(#26),#30,.T.); #28=OPEN_SHELL('',(#27)); #29=SHELL_BASED_SURFACE_MODEL('',(#28));
#31=COLOUR_RGB('',1.,0.,0.); #32=FILL_AREA_STYLE_COLOUR('',#31); #33=FILL_AREA_STYLE('',(#32)); #34=SURFACE_STYLE_FILL_AREA(#33);
#35=SURFACE_SIDE_STYLE('',(#34)); #36=SURFACE_STYLE_USAGE(.BOTH.,#35); #37=PRESENTATION_STYLE_ASSIGNMENT((#36));
#38=STYLED_ITEM('',(#37),#27); #39=MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(#38),#6);`);

/** Has the part in `path` 5 cm along X, with its Z turned to X. */
export const stepAssembly = (path) =>
  stepFile(`${product(10, 'Ger\\X\\E4t')} ${product(20, 'holder')} /* it's #99=A(); */
#30=DOCUMENT_FILE('${path}','',$,#31,'',$); #31=DOCUMENT_TYPE(''); #32=APPLIED_DOCUMENT_REFERENCE(#30,'',(#22));
#33=NEXT_ASSEMBLY_USAGE_OCCURRENCE('a;b','','',#12,#22,$); #34=PRODUCT_DEFINITION_SHAPE('','',#33);
#35=CARTESIAN_POINT('',( 5. , 0. , 0. )); #36=DIRECTION('',( 1. , 0. , 0. )); #37=AXIS2_PLACEMENT_3D('',#35,#36,$);
#38=ITEM_DEFINED_TRANSFORMATION('','',#8,#37);
#39=(REPRESENTATION_RELATIONSHIP('','',#25,#15) REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#38) SHAPE_REPRESENTATION_RELATIONSHIP());
#40=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#39,#34);`);
