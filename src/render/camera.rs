//! The camera: where it stands, and how it projects.

use glam::{DMat4, DVec2, DVec4, Mat3, Mat4, Vec2, Vec3, Vec4};

/// The share of the picture's width or height that [`Camera::framing`] fills.
const FRAMED_SHARE: f32 = 0.92;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Projection {
    #[default]
    Perspective,
    Orthographic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    /// The angle from -1 to 1 in the screen window: by default, from the bottom of the picture to its top.
    pub fov_degrees: f32,
    pub size: [u32; 2],
    /// From the world to the camera, for a view that scales or mirrors. See [`Camera::placed`].
    pub matrix: Option<Mat4>,
    pub projection: Projection,
    /// The left, right, bottom and top of the picture in RenderMan's screen space.
    pub screen_window: Option<[f32; 4]>,
    /// The left, right, top and bottom of the part that is wanted, from 0 to 1. See [`Camera::cropped`].
    pub crop_window: Option<[f32; 4]>,
    /// The least and the greatest depth that is drawn.
    pub clipping: Option<[f32; 2]>,
}

/// The part of the world that a camera sees.
#[derive(Clone, Copy)]
pub(super) struct Frustum {
    pub eye: Vec3,
    pub to_camera: Mat3,
    pub is_perspective: bool,
    /// The middle of its section at a depth of 1, and the distances from there to its sides.
    pub centre: Vec2,
    pub reach: Vec2,
}

impl Camera {
    /// A camera with any affine matrix, whose own space is right-handed and looks down -Z.
    pub fn placed(world_to_camera: Mat4, size: [u32; 2]) -> Self {
        let to_world = world_to_camera.as_dmat4().inverse().as_mat4();
        Self {
            eye: to_world.transform_point3(Vec3::ZERO),
            target: to_world.transform_point3(Vec3::NEG_Z),
            up: to_world.transform_vector3(Vec3::Y).normalize_or(Vec3::Y),
            fov_degrees: 90.0,
            size,
            matrix: Some(world_to_camera),
            ..Self::default()
        }
    }

    /// Looks along `direction`, centred on the points and as close as shows them all with a small margin.
    pub fn framing(
        points: &[Vec3],
        direction: Vec3,
        up: Vec3,
        fov_degrees: f32,
        size: [u32; 2],
    ) -> Self {
        let axes = view_axes(direction, up);
        let origin = points.first().copied().unwrap_or_default();
        let mut camera = Self {
            eye: origin + axes.z_axis,
            target: origin,
            up,
            fov_degrees,
            size,
            ..Self::default()
        };
        let to_view = axes.transpose();
        let in_view = points.iter().map(|&point| to_view * (point - origin));
        if let Some([eye, target]) = closest_view(in_view, camera.half_extent() * FRAMED_SHARE) {
            camera.eye = origin + axes * eye;
            camera.target = origin + axes * target;
        }
        camera
    }

    /// The camera whose whole picture is the crop window of this one, to the pixel.
    pub fn cropped(&self) -> Self {
        let Some([crop_left, crop_right, crop_top, crop_bottom]) = self.crop_window else {
            return *self;
        };
        let [width, height] = self.size;
        let columns = cropped_pixels(width, crop_left, crop_right);
        let rows = cropped_pixels(height, crop_top, crop_bottom);
        let [left, right, bottom, top] = self.window();
        let across = |column: u32| left + (right - left) * (column as f32 / width as f32);
        let down = |row: u32| top + (bottom - top) * (row as f32 / height as f32);
        Self {
            size: [columns.end - columns.start, rows.end - rows.start],
            screen_window: Some([
                across(columns.start),
                across(columns.end),
                down(rows.end),
                down(rows.start),
            ]),
            crop_window: None,
            ..*self
        }
    }

    /// The same view in a picture of another size. One of another shape shows more, and stretches nothing.
    pub fn resized(&self, size: [u32; 2]) -> Self {
        let [old, new] = [self.size, size].map(|size| DVec2::from(size.map(f64::from)));
        let enlarged = new / old;
        let widened = enlarged / enlarged.min_element();
        let [left, right, bottom, top] = self.window().map(f64::from);
        let centre = DVec2::new(left + right, bottom + top) / 2.0;
        let half = DVec2::new(right - left, top - bottom) / 2.0 * widened;
        let [low, high] = [centre - half, centre + half].map(|corner| corner.as_vec2());
        Self {
            size,
            screen_window: Some([low.x, high.x, low.y, high.y]),
            ..*self
        }
    }

    /// The angle from the bottom of the picture to its top, whatever the screen window.
    pub fn vertical_fov_degrees(&self) -> f32 {
        if self.has_default_window() || self.projection == Projection::Orthographic {
            return self.fov_degrees;
        }
        2.0 * libm::atanf(self.half_extent().y.abs()).to_degrees()
    }

    /// The screen window, or its default.
    pub fn window(&self) -> [f32; 4] {
        let aspect = self.size[0] as f32 / self.size[1] as f32;
        self.screen_window.unwrap_or([-aspect, aspect, -1.0, 1.0])
    }

    /// Right-handed, looking down -Z.
    pub fn world_to_camera(&self) -> Mat4 {
        self.matrix.unwrap_or_else(|| {
            let rotation = self.axes().transpose();
            Mat4::from_mat3_translation(rotation, -(rotation * self.eye))
        })
    }

    /// On screen, `x` and `y` lie within ±`w`, and `z / w` is the [nearness](Self::nearness). In perspective `w` is the
    /// depth; otherwise it is 1.
    pub fn world_to_clip(&self) -> Mat4 {
        self.camera_to_clip() * self.world_to_camera()
    }

    /// Whether the points are all behind it, or all beyond the same side or clipping plane of its view.
    pub fn misses(&self, points: &[Vec3]) -> bool {
        let to_clip = self.precise_world_to_clip();
        let is_beyond: [fn(DVec4) -> bool; 5] = [
            |point| point.w < 0.0,
            |point| point.x < -point.w,
            |point| point.x > point.w,
            |point| point.y < -point.w,
            |point| point.y > point.w,
        ];
        let in_clip_space = |point: &Vec3| to_clip * point.as_dvec3().extend(1.0);
        let are_all = |is_beyond| points.iter().map(in_clip_space).all(is_beyond);
        let to_camera = self.world_to_camera();
        let depths = || {
            points
                .iter()
                .map(|&point| -to_camera.transform_point3(point).z)
        };
        let are_clipped = |[near, far]: [f32; 2]| {
            depths().all(|depth| depth < near) || depths().all(|depth| depth > far)
        };
        is_beyond.into_iter().any(are_all) || self.clipping.is_some_and(are_clipped)
    }

    /// Moving the eye to the origin in double precision keeps a scene far from the origin steady.
    pub(super) fn precise_world_to_clip(&self) -> DMat4 {
        if let Some(matrix) = self.matrix {
            return self.camera_to_clip().as_dmat4() * matrix.as_dmat4();
        }
        let at_origin = Self {
            eye: Vec3::ZERO,
            target: self.target - self.eye,
            ..*self
        };
        at_origin.world_to_clip().as_dmat4() * DMat4::from_translation(-self.eye.as_dvec3())
    }

    fn camera_to_clip(&self) -> Mat4 {
        let scale = self.half_extent().recip();
        let shift = -self.off_centre();
        let [from_z, from_one] = match self.projection {
            Projection::Perspective => [Vec4::new(-shift.x, -shift.y, 0.0, -1.0), Vec4::Z],
            Projection::Orthographic => [Vec4::Z, Vec4::new(shift.x, shift.y, 0.0, 1.0)],
        };
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, from_z, from_one)
    }

    /// What the rasterizer keeps of a depth. It is linear across the screen, and greater for what is nearer.
    pub(super) fn nearness(&self, depth: f32) -> f64 {
        match self.projection {
            Projection::Perspective => 1.0 / f64::from(depth).max(1e-30),
            Projection::Orthographic => -f64::from(depth),
        }
    }

    /// Pixels along one unit of the world: in perspective, at a distance of 1.
    pub fn pixels_per_unit(&self) -> f32 {
        if self.has_default_window() {
            return self.size[1] as f32 / (2.0 * self.half_fov_slope());
        }
        let in_camera_units = (self.half_size() / self.half_extent()).abs().max_element();
        match self.projection {
            Projection::Perspective => in_camera_units,
            Projection::Orthographic => {
                let matrix = self.world_to_camera();
                let scales = [0, 1].map(|row| matrix.row(row).truncate().length());
                in_camera_units * scales[0].max(scales[1])
            }
        }
    }

    /// Gives the unit direction through a point, in pixels from the top left corner.
    pub fn rays(&self) -> impl Fn(f32, f32) -> Vec3 + use<> {
        let ahead = self.pixels_per_unit();
        let to_world = match self.matrix {
            Some(matrix) => Mat3::from_mat4(matrix).inverse(),
            None => self.axes(),
        };
        let [left, right, bottom, top] = self.window();
        // The pixel that lies straight ahead.
        let axis = 2.0 * self.half_size() * Vec2::new(left / (left - right), top / (top - bottom));
        let stretch = match self.projection {
            _ if self.has_default_window() => Vec2::ONE,
            Projection::Perspective => self.half_extent() / self.half_size() * ahead,
            Projection::Orthographic => Vec2::ZERO,
        };
        move |x, y| {
            let sideways = Vec2::new(x - axis.x, axis.y - y) * stretch;
            (to_world * sideways.extend(-ahead)).normalize()
        }
    }

    /// The unit direction in which a point is seen.
    pub fn sight(&self, point: Vec3) -> Vec3 {
        match self.projection {
            Projection::Perspective => (point - self.eye).normalize_or_zero(),
            Projection::Orthographic => (self.target - self.eye).normalize_or_zero(),
        }
    }

    pub(super) fn axes(&self) -> Mat3 {
        view_axes(self.target - self.eye, self.up)
    }

    fn has_default_window(&self) -> bool {
        self.screen_window.is_none() && self.projection == Projection::Perspective
    }

    /// Half the width and height of the view, at a depth of 1. They are negative where the window is flipped.
    fn half_extent(&self) -> Vec2 {
        if self.has_default_window() {
            return self.half_size() / self.pixels_per_unit();
        }
        let [left, right, bottom, top] = self.window();
        let half_window = Vec2::new(right - left, top - bottom) / 2.0;
        match self.projection {
            Projection::Perspective => half_window * self.half_fov_slope(),
            Projection::Orthographic => half_window,
        }
    }

    /// What is in the picture, or within `margin` times its size.
    pub(super) fn frustum(&self, margin: f32) -> Frustum {
        Frustum {
            eye: self.eye,
            to_camera: Mat3::from_mat4(self.world_to_camera()),
            is_perspective: self.projection == Projection::Perspective,
            centre: self.half_extent() * self.off_centre(),
            reach: self.half_extent().abs() * margin,
        }
    }

    /// From the camera's axis to the middle of the picture, in half widths and half heights.
    fn off_centre(&self) -> Vec2 {
        let [left, right, bottom, top] = self.window();
        Vec2::new(right + left, top + bottom) / Vec2::new(right - left, top - bottom)
    }

    fn half_fov_slope(&self) -> f32 {
        libm::tanf(self.fov_degrees.to_radians() / 2.0)
    }

    fn half_size(&self) -> Vec2 {
        Vec2::new(self.size[0] as f32, self.size[1] as f32) / 2.0
    }
}

/// The RenderMan Interface's rounding of a crop window. At least one pixel is kept.
fn cropped_pixels(pixels: u32, from: f32, to: f32) -> std::ops::Range<u32> {
    let pixel = |share: f32| libm::ceilf(pixels as f32 * share) as u32;
    let start = pixel(from).min(pixels.saturating_sub(1));
    start..pixel(to).min(pixels).max(start + 1)
}

/// The eye and the target of the closest view down -Z that holds all the points, if they have any extent. `slope` is
/// half the view's width and height at a distance of 1.
fn closest_view(points: impl Iterator<Item = Vec3> + Clone, slope: Vec2) -> Option<[Vec3; 2]> {
    // Slide the four sides of the view inwards until each touches a point.
    let [mut low, mut high] = [Vec2::ZERO; 2];
    let [mut back, mut front] = [0.0_f32; 2];
    for point in points.clone() {
        low = low.min(point.truncate() - slope * point.z);
        high = high.max(point.truncate() + slope * point.z);
        back = back.min(point.z);
        front = front.max(point.z);
    }
    let distance = ((high - low) / (2.0 * slope))
        .max_element()
        .max(front + 0.05 * (front - back));
    if !(distance > front && distance.is_finite()) {
        return None;
    }
    // The looser pair of sides touches nothing, and perspective has left its margins unequal.
    let mut centre = (low + high) / 2.0;
    for _ in 0..3 {
        let mut least = Vec2::INFINITY;
        let mut most = Vec2::NEG_INFINITY;
        for point in points.clone() {
            let seen = (point.truncate() - centre) / (distance - point.z);
            least = least.min(seen);
            most = most.max(seen);
        }
        centre += (least + most) / 2.0 * (distance - front);
    }
    Some([centre.extend(distance), centre.extend((back + front) / 2.0)])
}

/// The right, up and backward directions of a view.
pub(super) fn view_axes(direction: Vec3, up: Vec3) -> Mat3 {
    let forward = direction.normalize_or(Vec3::NEG_Z);
    // Straight down, the top of the picture is -Z, as on a map.
    let right = [up.normalize_or_zero(), Vec3::NEG_Z, Vec3::Y]
        .into_iter()
        .map(|up| forward.cross(up))
        .find(|right| right.length_squared() > 1e-8)
        .map_or(Vec3::X, Vec3::normalize);
    Mat3::from_cols(right, right.cross(forward), -forward)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_screen(camera: &Camera, point: Vec3) -> Vec2 {
        let clip = camera.world_to_clip() * point.extend(1.0);
        Vec2::new(clip.x, clip.y) / clip.w
    }

    #[test]
    fn a_ray_projects_back_to_its_pixel() {
        for target in [Vec3::new(3.0, -1.0, 2.0), Vec3::NEG_Y] {
            let camera = Camera {
                eye: Vec3::Y,
                target,
                up: Vec3::Y,
                fov_degrees: 50.0,
                size: [200, 100],
                ..Camera::default()
            };
            let seen = on_screen(&camera, camera.eye + 7.0 * camera.rays()(150.0, 25.0));
            assert!(seen.abs_diff_eq(Vec2::splat(0.5), 1e-5), "{seen}");
        }
    }

    /// It mirrors, scales and looks off its axis.
    fn awkward_camera(projection: Projection) -> Camera {
        let matrix = Mat4::from_translation(Vec3::new(0.0, 0.0, -5.0))
            * Mat4::from_scale(Vec3::new(-2.0, 2.0, 2.0));
        Camera {
            projection,
            screen_window: Some([0.0, 4.0, -1.0, 3.0]),
            ..Camera::placed(matrix, [200, 100])
        }
    }

    #[test]
    fn the_screen_window_spans_the_picture() {
        // In the camera's space this is (3, 2, -1), which either projection puts at (3, 2) on the screen.
        let point = Vec3::new(-1.5, 1.0, 2.0);
        for projection in [Projection::Perspective, Projection::Orthographic] {
            let seen = on_screen(&awkward_camera(projection), point);
            assert!(seen.abs_diff_eq(Vec2::splat(0.5), 1e-5), "{seen}");
        }
        let camera = awkward_camera(Projection::Perspective);
        assert!(camera.rays()(150.0, 25.0).abs_diff_eq(camera.sight(point), 1e-5));
        assert_eq!(
            awkward_camera(Projection::Orthographic).pixels_per_unit(),
            100.0
        );
    }

    #[test]
    fn a_crop_window_keeps_whole_pixels_of_the_same_view() {
        let whole = Camera {
            crop_window: Some([0.251, 0.75, 0.5, 2.0]),
            ..awkward_camera(Projection::Perspective)
        };
        let cropped = whole.cropped();
        assert_eq!(cropped.size, [99, 50]);
        assert!(cropped.rays()(9.0, 5.0).abs_diff_eq(whole.rays()(60.0, 55.0), 1e-5));
    }

    #[test]
    fn framing_fills_the_picture_on_both_sides() {
        let points = [
            Vec3::new(9.0, 0.0, 1.0),
            Vec3::new(14.0, 1.0, -2.0),
            Vec3::new(11.0, -1.0, 0.0),
        ];
        let camera = Camera::framing(
            &points,
            Vec3::new(0.1, -0.3, -1.0),
            Vec3::Y,
            35.0,
            [100, 100],
        );
        let seen = points.map(|point| on_screen(&camera, point));
        assert!(
            (seen[0].x + FRAMED_SHARE).abs() < 1e-4 && (seen[1].x - FRAMED_SHARE).abs() < 1e-4,
            "{seen:?}"
        );
        assert!(seen.iter().all(|point| point.y.abs() < FRAMED_SHARE));
    }

    #[test]
    fn framing_stays_behind_points_with_no_extent() {
        for points in [&[][..], &[Vec3::ONE], &[Vec3::ZERO, Vec3::Z]] {
            let camera = Camera::framing(points, Vec3::NEG_Z, Vec3::Y, 35.0, [100, 100]);
            assert!(
                camera.world_to_clip().is_finite()
                    && points.iter().all(|point| point.z < camera.eye.z)
            );
        }
    }
}
