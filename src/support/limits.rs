//! Every limit on input, as `docs/limits.md` states them.

// Geometry.

/// Corners of a mesh's faces. A corner's number must leave three bits of 32 for other uses.
pub const CORNERS: usize = 1 << 29;
/// Faces round one point of a subdivided mesh. The work there grows with the square of their number.
pub const VALENCE: u32 = 1_000;
/// A coordinate of a mesh. The square of a distance must be finite too.
pub const COORDINATE: f32 = 1e18;
/// The most that `--max-vertices` grants, since vertices are counted in 32 bits.
pub const MOST_VERTICES: u64 = 500_000_000;

// RIB scenes.

/// Different shaders that one scene may ask for, whether they are found or not.
pub const RIB_SHADERS: usize = 2_000;
/// Folders in one search path.
pub const RIB_FOLDERS: usize = 256;
/// Files and folders of a project that is searched, and folders within one another there.
pub const PROJECT_FILES: usize = 100_000;
pub const PROJECT_DEPTH: usize = 32;
/// Named attributes of a primitive, and named options of a frame.
pub const RIB_NAMED_VALUES: usize = 1_000;
/// Bytes of the condition of an `IfBegin`, and its brackets.
pub const CONDITION_BYTES: usize = 4_096;
pub const CONDITION_BRACKETS: usize = 50;
/// Lights that are on at once.
pub const RIB_LIGHTS: usize = 1_000;
pub const RIB_CO_SHADERS: usize = 256;
/// Archives and instances within one another.
pub const ARCHIVE_DEPTH: usize = 64;
/// Bytes of a scene with each archive and instance written out wherever it is used.
pub const EXPANDED_BYTES: usize = MESH_BYTES as usize;
/// Blocks within blocks.
pub const BLOCK_DEPTH: usize = 10_000;
/// Objects in all the frames of a scene.
pub const RIB_OBJECTS: usize = 250_000;
/// Faces in all the frames of a scene.
pub const RIB_FACES: usize = 40_000_000;
/// Objects times their lights and named spaces.
pub const RIB_LINKS: usize = 10_000_000;
/// Files that one frame may ask for.
pub const DISPLAYS: usize = 64;
/// Named coordinate systems in one frame.
pub const NAMED_SPACES: usize = 1_000;
/// Strings, numbers and arrays in one request.
pub const RIB_ARGUMENTS: usize = 10_000;
/// Strings in one array.
pub const RIB_STRINGS: usize = 4_000_000;
/// A count or an index. Beyond this, a 32-bit float cannot hold every whole number.
pub const RIB_COUNT: f32 = 16_777_216.0;
/// Quads that one curved primitive is cut into.
pub const PATCHES: usize = 4_000_000;
/// The highest order of a NURBS surface: one more than its degree.
pub const NURBS_ORDER: usize = 16;
/// The widest value that may vary over a primitive.
pub const VARIABLE_WIDTH: usize = 64;

// Shaders, files and runs.

/// Bytes of one shader, header or shot file.
pub const SOURCE_BYTES: u64 = 4 << 20;
/// Tokens that the preprocessor may read or make for one shader.
pub const TOKENS: usize = 2_000_000;
/// Includes within includes, macro calls within macro arguments, and brackets within brackets.
pub const NESTING: usize = 200;
/// Operators, statements and calls that enclose one another.
pub const DEPTH: usize = 4_000;
/// Diagnostics that are shown for one shader.
pub const DIAGNOSTICS: usize = 50;
pub const SYNTAX_ERRORS: usize = 20;
/// Shots, and shaders, of one folder that the language server looks at.
pub const NEARBY_FILES: usize = 500;
pub const ARRAY_LENGTH: usize = 65_536;
/// Floats in one struct.
pub const STRUCT_FLOATS: usize = 1_024;
pub const STRING_BYTES: usize = 65_536;
/// Operations in a shader once its functions and uniform loops are expanded.
pub const OPERATIONS: usize = 1_000_000;
/// Nodes of the tree that may be walked while a frame's uniform values are computed.
pub const UNIFORM_WORK: usize = 40_000_000;
/// Floats in all the variables that exist at once.
pub const VARIABLE_FLOATS: usize = 4_000_000;
/// Bytes in all the strings that a shader makes.
pub const ALL_STRING_BYTES: usize = 64 << 20;
/// Varying floats that are alive at once.
pub const LIVE_VALUES: usize = 20_000;
/// Derivatives of derivatives; each level widens the border of a grid by one vertex.
pub const DERIVATIVE_DEPTH: usize = 12;
/// Default of `--max-iterations`.
pub const ITERATIONS: u64 = 250_000;
/// Events that one probe keeps.
pub const PROBE_EVENTS: usize = 200_000;
/// Lines that `printf` shows for one frame.
pub const PRINTED_LINES: usize = 10_000;
/// Bytes that one `printf` shows.
pub const PRINTED_BYTES: usize = 4_096;
/// Warnings that are shown for one frame, of uniform values and of varying ones each.
pub const WARNINGS: usize = 100;
/// Messages of a run that differ only in their names.
pub const ALIKE_MESSAGES: usize = 20;
/// Levels of detail of one object.
pub const LEVELS: usize = 16;
/// Bones of one object.
pub const BONES: usize = 4_096;
/// Default of `--max-vertices`.
pub const VERTICES: u64 = 25_000_000;
/// Bytes of one mesh, table or reference file.
pub const MESH_BYTES: u64 = 1 << 30;
/// Values of each kind that reading one mesh or table may make, which keeps a small file from filling the memory.
pub const FILE_VALUES: usize = 150_000_000;
/// Columns of a table, properties of a PLY element, or attributes of glTF's vertices.
pub const COLUMNS: usize = 1_024;
/// Numbers that the accessors of one glTF file may give in all, counting each instance.
pub const SCENE_NUMBERS: usize = 250_000_000;
/// Components within components in 3MF.
pub const COMPONENT_DEPTH: usize = 64;
/// Libraries of materials that are looked for beside one OBJ file.
pub const MTL_FILES: usize = 256;
/// Bytes of one such library.
pub const MTL_BYTES: u64 = 64 << 20;
/// Bytes of a picture's file: four floats for each pixel of the largest, and some room for headers.
pub const PICTURE_BYTES: u64 = 17 * PICTURE_PIXELS;
/// Pixels along a side of a picture or a texture.
pub const PICTURE_SIDE: u32 = 16_384;
/// Pixels in a picture or a texture.
pub const PICTURE_PIXELS: u64 = 8_192 * 8_192;
pub const FRAMES: u32 = 100_000;
/// Bytes that baking one object may hold at once.
pub const BAKING_BYTES: u64 = 4 << 30;
/// Positions that are kept to simplify an animation: 2.4 GB of them.
pub const SIMPLIFIED_POSITIONS: u64 = 200_000_000;
