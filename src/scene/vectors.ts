export type Vec3 = [number, number, number];
/** Linear Rec. 709. */
export type Rgb = [number, number, number];
/** 4x4, column-major, in double precision so that scenes far from the origin survive until they are recentred. */
export type Matrix4 = ArrayLike<number>;
