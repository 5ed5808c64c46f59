//! The pinhole camera.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

/// The share of the picture's width or height that [`Camera::framing`] fills.
const FRAMED_SHARE: f32 = 0.92;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    /// From the bottom of the picture to its top.
    pub fov_degrees: f32,
    pub size: [u32; 2],
}

impl Camera {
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
        };
        let slope = camera.half_extent() * FRAMED_SHARE;

        // Slide the four sides of the view inwards until each touches a point.
        let to_view = axes.transpose();
        let (mut low, mut high, mut back, mut front) = (Vec2::ZERO, Vec2::ZERO, 0.0_f32, 0.0_f32);
        for &point in points {
            let point = to_view * (point - origin);
            low = low.min(point.truncate() - slope * point.z);
            high = high.max(point.truncate() + slope * point.z);
            (back, front) = (back.min(point.z), front.max(point.z));
        }
        let distance = ((high - low) / (2.0 * slope))
            .max_element()
            .max(front + 0.05 * (front - back));
        if distance > front && distance.is_finite() {
            let mut centre = (low + high) / 2.0;
            // The looser pair of sides touches nothing, and perspective has left its margins unequal.
            for _ in 0..3 {
                let (mut least, mut most) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
                for &point in points {
                    let point = to_view * (point - origin);
                    let seen = (point.truncate() - centre) / (distance - point.z);
                    (least, most) = (least.min(seen), most.max(seen));
                }
                centre += (least + most) / 2.0 * (distance - front);
            }
            camera.eye = origin + axes * centre.extend(distance);
            camera.target = origin + axes * centre.extend((back + front) / 2.0);
        }
        camera
    }

    /// Right-handed, looking down -Z.
    pub fn world_to_camera(&self) -> Mat4 {
        let rotation = self.axes().transpose();
        Mat4::from_mat3_translation(rotation, -(rotation * self.eye))
    }

    /// On screen, `x` and `y` lie within ±`w`, the distance ahead. `z` is 1, so `z / w` falls with distance.
    pub fn world_to_clip(&self) -> Mat4 {
        let scale = self.half_extent().recip();
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, Vec4::NEG_W, Vec4::Z)
            * self.world_to_camera()
    }

    /// At distance 1.
    pub fn pixels_per_unit(&self) -> f32 {
        self.size[1] as f32 / (2.0 * libm::tanf(self.fov_degrees.to_radians() / 2.0))
    }

    /// Gives the unit direction through a point, in pixels from the top left corner.
    pub fn rays(&self) -> impl Fn(f32, f32) -> Vec3 + use<> {
        let (centre, axes, ahead) = (self.half_size(), self.axes(), self.pixels_per_unit());
        move |x, y| (axes * Vec3::new(x - centre.x, centre.y - y, -ahead)).normalize()
    }

    pub(super) fn axes(&self) -> Mat3 {
        view_axes(self.target - self.eye, self.up)
    }

    /// Half the width and height of the view at distance 1.
    pub(super) fn half_extent(&self) -> Vec2 {
        self.half_size() / self.pixels_per_unit()
    }

    fn half_size(&self) -> Vec2 {
        Vec2::new(self.size[0] as f32, self.size[1] as f32) / 2.0
    }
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
            };
            let seen = on_screen(&camera, camera.eye + 7.0 * camera.rays()(150.0, 25.0));
            assert!(seen.abs_diff_eq(Vec2::splat(0.5), 1e-5), "{seen}");
        }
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
