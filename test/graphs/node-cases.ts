// Each line is a node, its type and its inputs, and then what it gives at the point of support.ts.
// a.png is 2 by 2 texels: red and green above, blue and a half-clear grey of 0.2 below.

/** Worked out from the specification's formulas. */
const BY_FORMULA = `
add vector2 in1=1,2 in2=0.5 : 1.5,2.5
subtract color3 in1=1,2,3 in2=3,2,1 : -2,0,2
multiply vector4 in1=1,2,3,4 in2=2 : 2,4,6,8
divide vector2 in1=1,3 in2=4,0 : 0.25,0
modulo vector2 in1=5.5,-0.5 in2=2 : 1.5,1.5
power vector4 in1=2,-2,-2,0 in2=3,3,0.5,0 : 8,-8,0,1
safepower vector2 in1=-4,4 in2=0.5 : -2,2
min vector2 in1=1,5 in2=2 : 1,2
max vector2 in1=1,5 in2=2 : 2,5
absval vector2 in=-1,2 : 1,2
sign vector3 in=-3,0,2 : -1,0,1
fract vector2 in=1.25,-0.25 : 0.25,0.75
floor vector2 in=1.5,-1.5 : 1,-2
ceil vector2 in=1.5,-1.5 : 2,-1
round vector3 in=1.4,2.5,-1.6 : 1,3,-2
sin vector2 in=0.5235988,100 : 0.5,-0.506366
cos float in=1.0471976 : 0.5
tan float in=0.7853982 : 1
asin vector2 in=0.5,-1 : 0.523599,-1.570796
acos vector2 in=0.5,-1 : 1.047198,3.141593
atan2 vector3 iny=1,-1,0 inx=-1,0,0 : 2.356194,-1.570796,0
atan2 float in1=1 in2=2 : 0.463648
sqrt float in=2.25 : 1.5
ln float in=2 : 0.693147
exp float in=1 : 2.718282
trianglewave float in=-1.8 : 0.2
invert color3 in=0.25,0.5,1 : 0.75,0.5,0
clamp vector3 in=-1,0.5,3 high=2 : 0,0.5,2
normalize vector2 in=3,4 : 0.6,0.8
magnitude float in=1,2,2,4 : 5
distance float in1=1,1 in2=4,5 : 5
dotproduct float in1=1,2,3 in2=4,5,6 : 32
crossproduct vector3 in1=1,2,3 in2=4,5,6 : -3,6,-3
rotate2d vector2 in=1,2 amount=90 : 2,-1
rotate3d vector3 in=1,2,3 amount=90 axis=0,0,2 : 2,-1,3
place2d vector2 texcoord=3,2 pivot=1,1 scale=2,1 rotate=90 offset=0.5,0 : 1.5,0
place2d vector2 texcoord=3,2 pivot=1,1 scale=2,1 rotate=90 offset=0.5,0 operationorder=1 : 1.5,-0.5
UsdTransform2d vector2 in=1,2 scale=2,1 rotation=90 translation=1,1 : -1,3
reflect vector3 in=1,0,-1 : 1,0,1
refract vector3 in=0.6,0,-0.8 ior=0.5 : 0.3,0,-0.953939
refract vector3 in=0.6,0,-0.8 ior=2 : 0,0,0
transformpoint vector3 in=1,2,3 fromspace=object tospace=world : 1,2,3
transformvector vector3 in=1,2,3 fromspace=world tospace=model : 1,2,3
transformnormal vector3 in=0,3,4 fromspace=object tospace=world : 0,0.6,0.8
and boolean in1=true in2=false : 0
or boolean in1=true in2=false : 1
xor boolean in1=true in2=true : 0
not boolean in=false : 1
transformmatrix vector2 in=1,2 mat=1,0,0,0,2,0,5,6,1 : 6,10
transformmatrix vector3 in=1,2,3 mat=0,1,0,0,1,0,0,0,0,0,1,0,5,6,7,1 : 7,7,10
determinant float in=2,0,1,1,3,2,1,1,2 : 6
determinant float in=1,0,2,-1,3,0,0,5,2,1,4,-3,1,0,5,0 : 30
transpose matrix33 in=1,2,3,4,5,6,7,8,9 : 1,4,7,2,5,8,3,6,9
invertmatrix matrix33 in=1,2,3,0,1,4,5,6,0 : -24,18,5,20,-15,-4,-5,4,1
invertmatrix matrix44 in=2,0,0,0,0,0,1,0,0,1,0,0,2,3,4,1 : 0.5,0,0,0,0,0,1,0,0,1,0,0,-1,-4,-3,1
multiply matrix33 in1=1,2,0,0,1,0,0,0,1 in2=1,0,0,3,1,0,0,0,2 : 7,2,0,3,1,0,0,0,2
divide matrix33 in1=7,2,0,3,1,0,0,0,2 in2=1,0,0,3,1,0,0,0,2 : 1,2,0,0,1,0,0,0,1
add matrix33 in1=1,2,3,4,5,6,7,8,9 in2=1 : 2,3,4,5,6,7,8,9,10
creatematrix matrix44 in1=1,2,3 in4=4,5,6 : 1,2,3,0,0,1,0,0,0,0,1,0,4,5,6,1
constant color3 value=1,2,3 : 1,2,3
dot vector2 in=1,2 : 1,2
ifgreater float value1=1 value2=1 in1=2 in2=3 : 3
ifgreatereq float value1=1 value2=1 in1=2 in2=3 : 2
ifequal boolean value1=1 value2=2 : 0
switch vector2 in1=1,1 in2=2,2 in3=3,4 which=2.5 : 3,4
convert vector4 in=2,3 : 2,3,0,1
convert color4 in=2,3,4 : 2,3,4,1
convert color3 in=2 : 2,2,2
swizzle vector4 in=2,3,4 channels=b1x0 : 4,1,2,0
extract float in=2,3,4 index=1 : 3
combine2 vector2 in1=1 in2=2 : 1,2
combine2 color4 in1=1,2,3 in2=4 : 1,2,3,4
combine2 vector4 in1=1,2 in2=3,4 : 1,2,3,4
combine3 color3 in1=1 in2=2 in3=3 : 1,2,3
combine4 vector4 in1=1 in2=2 in3=3 in4=4 : 1,2,3,4
separate2 outy in=1,2 : 2
separate3 outb in=1,2,3 : 3
separate4 outw in=1,2,3,4 : 4
contrast float in=0.75 amount=2 : 1
remap float in=3 inlow=2 inhigh=4 outlow=10 outhigh=20 : 15
range vector2 in=0.25,4 gamma=2 outhigh=2 doclamp=true : 1,2
smoothstep vector3 in=1.5,0,9 low=1 high=3 : 0.15625,0,1
smoothstep vector2 in=1,0.9 low=1 high=1 : 1,0
luminance color4 in=1,0,0,0.5 : 0.2722287,0.2722287,0.2722287,0.5
saturate color3 in=1,0,0 amount=0.5 lumacoeffs=0.2,0.7,0.1 : 0.6,0.1,0.1
rgbtohsv color3 in=0.2,0.4,0.8 : 0.611111,0.75,0.8
rgbtohsv color3 in=0.8,0.2,0.4 : 0.944444,0.75,0.8
rgbtohsv color3 in=0.5,0.5,0.5 : 0,0,0.5
hsvtorgb color4 in=1.611111,0.75,0.8,0.5 : 0.2,0.4,0.8,0.5
hsvadjust color3 in=1,0,0 amount=0.3333333,0.5,2 : 1,2,1
colorcorrect color3 in=0.25,0,0 hue=0.3333333 gamma=1 lift=0.2 gain=2 contrast=0.5 exposure=1 : 0.9,1.3,0.9
premult color4 in=1,0.5,0,0.5 : 0.5,0.25,0,0.5
unpremult color4 in=0.5,0.25,0,0.5 : 1,0.5,0,0.5
mix vector2 fg=4,4 bg=0,2 mix=0.25,0.5 : 1,3
plus float fg=0.5 bg=0.25 mix=0.5 : 0.5
minus float fg=0.5 bg=0.25 : -0.25
difference float fg=0.5 bg=0.25 : 0.25
screen float fg=0.5 bg=0.25 : 0.625
overlay vector2 fg=0.4,0.4 bg=0.25,0.75 : 0.2,0.7
burn vector2 fg=0.5,0 bg=0.75,0.75 : 0.5,0
dodge vector2 fg=0.5,1 bg=0.25,0.25 : 0.5,0
in color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 0.8,0.8,0,0.4
out color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 0.2,0.2,0,0.1
mask color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 0,0.5,0.5,0.4
over color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 1,1.5,0.5,0.9
matte color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 0.5,1,0.5,0.9
disjointover color4 fg=1,1,0,0.5 bg=0,1,1,0.8 : 1,1.625,0.625,1
inside float in=2 mask=0.25 : 0.5
outside float in=2 mask=0.25 : 1.5
position vector3 : 0.5,0.25,2
position vector3 space=world : 0.5,0.25,2
normal vector3 : 0,0,1
tangent vector3 : 1,0,0
bitangent vector3 space=world : 0,1,0
viewdirection vector3 : 0,0,-1
texcoord vector3 : 0.25,0.375,0
geomcolor color4 : 1,1,1,1
geompropvalue vector2 geomprop=st : 0.25,0.375
geompropvalueuniform float default=3 : 3
UsdPrimvarReader vector2 varname=st : 0.25,0.375
time float : 0
frame float : 1
normalmap vector3 in=0.65,0.5,0.9 scale=2 : 0.6,0,0.8
normalmap vector3 in=0.8,0.5,0.9 tangent=0,1,0 : 0,0.6,0.8
heighttonormal vector3 in=ramp scale=12 : 0.2,0.5,0.9
bump vector3 height=ramp scale=12 : -0.6,0,0.8
displacement displacementshader displacement=0.5 scale=2 : 0,0,1
displacement displacementshader displacement=1,2,3 : 1,2,3
facingratio float viewdirection=0.6,0,-0.8 invert=true : 0.2
gooch_shade color3 light_direction=0,0,-1 : 1.8,1.8,1.7
ramplr float valuel=1 valuer=5 : 2
ramptb float valuet=9 valueb=1 : 4
ramp4 float valuetl=8 valuetr=16 valuebl=0 valuebr=32 : 8.75
splitlr float valuel=1 valuer=2 center=0.2 : 2
splittb float valuet=1 valueb=2 : 2
ramp color4 : 0.15625,0.15625,0.15625,1
ramp color4 type=3 interpolation=0 num_intervals=3 interval2=0.25 color3=0,0,4,1 : 0.666667,0.666667,2,1
ramp_gradient color4 x=0.5 interpolation=0 interval2=2 : 0.25,0.25,0.25,1
checkerboard color3 texcoord=0.2,0.1 : 1,1,1
checkerboard color3 texcoord=-0.1,-0.1 : 0,0,0
line float texcoord=0.5,0.6 : 1
line float texcoord=0.85,0.85 : 0
circle float radius=0.46 : 1
circle float radius=0.44 : 0
cloverleaf float texcoord=0.45,0 : 1
cloverleaf float texcoord=0.3,0.3 : 0
hexagon float texcoord=0,0.55 : 1
hexagon float texcoord=0.55,0 : 0
tiledcircles color3 texcoord=2.6,1.4 : 1,1,1
tiledcircles color3 texcoord=0.5,0.4 staggered=true : 0,0,0
tiledcloverleafs color3 texcoord=1.7,0.5 : 1,1,1
tiledhexagons color3 texcoord=0.5,0.8 staggered=true : 1,1,1
grid color3 texcoord=1.01,0.5 : 1,1,1
grid color3 texcoord=1.01,1.5 staggered=true : 0,0,0
crosshatch color3 texcoord=0.2,0.81 : 1,1,1
image color4 file=a.png texcoord=0.75,0.25 : 0.2,0.2,0.2,0.50196
image color3 file=a.png texcoord=1.5,0.75 : 0.5,0.5,0
image float file=a.png texcoord=1.25,0.75 uaddressmode=constant default=7 : 7
image color3 file=a.png texcoord=1.1,0.6 uaddressmode=mirror filtertype=closest : 0,1,0
image vector2 default=1,2 : 1,2
image color3 file=a.<UDIM>.png texcoord=1.25,0.25 : 0,0,1
tiledimage color3 file=a.png texcoord=0.5,0.5 uvtiling=2,2 uvoffset=0.25,0.25 : 0,1,0
triplanarprojection color3 filex=a.png filez=a.png position=0.25,0.75,0.25 normal=1,0,3 : 0.8,0.05,0.05
latlongimage color3 file=a.png viewdir=0.7071068,0.7071068,0 : 1,0,0
hextiledimage color3 file=a.png texcoord=0.75,0.75 rotation=0 scale=0 offset=0 falloff=0.7 : 0,1,0
hextilednormalmap vector3 default=0.5,0.8,0.9 rotation=0 flip_g=true : 0,-0.6,0.8
blur float in=3 : 3
gltf_image color3 file=a.png texcoord=0.125,0.875 scale=2,2 factor=0.5,1,1 : 0.5,0,0
gltf_colorimage outa file=a.png texcoord=0.75,0.25 color=1,1,1,0.5 : 0.25098
gltf_normalmap vector3 default=0.8,0.5,0.9 : 0.6,0,0.8
gltf_iridescence_thickness float file=a.png texcoord=0.75,0.25 : 160
gltf_anisotropy_image anisotropy_rotation_out default=0.5,1,1 anisotropy_rotation=1 : 2.570796
UsdUVTexture g file=a.png st=0.75,0.75 scale=2,2,2,1 bias=0,-0.5,0,0 : 1.5
artistic_ior ior reflectivity=0.25,0.25,0.25 edge_color=0,1,0.5 : 3,0.6,1.8
artistic_ior extinction reflectivity=0.25,0.25,0.25 edge_color=1,1,0.5 : 0.8,0.8,1.32665
roughness_anisotropy vector2 roughness=0.5 anisotropy=0.75 : 0.5,0.125
glossiness_anisotropy vector2 glossiness=0.5 : 0.25,0.25
roughness_dual vector2 roughness=0.5,-1 : 0.25,0.25
open_pbr_anisotropy vector2 roughness=0.5 anisotropy=0.5 : 0.316228,0.158114
srgb_texture_to_lin_rec709 color4 in=0.5,0.02,1,0.5 : 0.214041,0.001548,1,0.5
g22_rec709_to_lin_rec709 color3 in=0.5,0,1 : 0.217638,0,1
acescg_to_lin_rec709 color3 in=0.613097,0.070194,0.020616 : 1,0,0
lin_displayp3_to_lin_rec709 color3 in=0.177538,0.966806,0.072397 : 0,1,0
lin_adobergb_to_lin_rec709 color3 in=0.715126,0,0 : 1,0,0
lin_rec2020_to_lin_rec709 color3 in=0.043313,0.011362,0.895595 : 0,0,1`;

const [UV, POINT] = ['texcoord=3.3,-7.85', 'position=-1.7,4.45,12.2'];

/** Printed by three.js r188's port of MaterialX's own shaders, run on WebGPU. */
const BY_IMPLEMENTATION = `
noise2d float ${UV} amplitude=2 pivot=1 : 1.72026
noise2d vector2 ${UV} : 0.36013,-0.1047
noise2d vector4 ${UV} : 0.36013,-0.1047,-0.06861,0.49911
noise3d float ${POINT} : -0.4259
noise3d color4 ${POINT} : -0.4259,-0.23217,0.11275,0.17364
fractal2d vector2 ${UV} : 0.51515,0.02632
fractal2d vector4 ${UV} : 0.51515,-0.21787,-0.08198,0.02632
fractal3d float ${POINT} : -0.30578
fractal3d vector2 ${POINT} : -0.30578,0.54791
fractal3d vector4 ${POINT} : -0.30578,-0.20437,0.03086,0.54791
cellnoise2d float ${UV} : 0.79179
cellnoise3d float ${POINT} : 0.38703
worleynoise2d vector3 ${UV} jitter=0.8 : 0.36758,0.71095,0.96815
worleynoise2d vector3 ${UV} jitter=0.8 style=1 : 0.40459,0.49518,0.15603
worleynoise3d float ${POINT} jitter=0.8 : 0.585
worleynoise3d float ${POINT} jitter=0.8 style=1 : 0.38703
worleynoise3d vector3 ${POINT} jitter=0.8 : 0.585,0.83804,0.92006
worleynoise3d vector3 ${POINT} jitter=0.8 style=1 : 0.67884,0.13713,0.63549
unifiednoise2d float ${UV} freq=2,2 offset=0.25,0.25 outmin=1 outmax=3 clampoutput=false : 2.64151
unifiednoise2d float ${UV} freq=2,2 offset=0.25,0.25 outmin=1 outmax=3 clampoutput=false type=3 : 0.53933
unifiednoise3d float ${POINT} freq=2,2,2 offset=0.25,0.25,0.25 outmin=1 outmax=3 : 2.40755
unifiednoise3d float ${POINT} freq=2,2,2 offset=0.25,0.25,0.25 outmin=1 outmax=3 type=3 : 1.42401
randomfloat float in=0.375 min=2 max=4 seed=7 : 3.50999
randomcolor color3 in=0.375 seed=7 : 0.41476,0.16642,1
blackbody color3 temperature=3000 : 1.76676,0.84557,0.27263`;

export const NODE_CASES = (BY_FORMULA + BY_IMPLEMENTATION)
  .trim()
  .split('\n')
  .map((line) => {
    const [call, values] = line.split(' : ');
    const [category, gives, ...inputs] = call.split(' ');
    return {
      line,
      category,
      gives,
      inputs: inputs.map((input) => input.split('=')),
      expected: values.split(',').map(Number),
    };
  });
