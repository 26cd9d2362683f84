use crate::types::{self, Clip, Skeleton, TrackProperty};
use crate::{sys, Asset, Error, ErrorKind, Matrix, Result, Transform};
use std::ops::{Deref, Mul};

/// A track of a validated clip.
#[derive(Clone, Copy, Debug)]
pub struct Track<'a>(&'a types::Track);

impl Track<'_> {
    /// Writes the value at a time, or as much of it as fits, and returns how many components that is.
    pub fn sample(&self, seconds: f32, value: &mut [f32]) -> usize {
        unsafe { sys::ab_track_sample(self.0, seconds, value.as_mut_ptr(), value.len()) }
    }
}

impl Deref for Track<'_> {
    type Target = types::Track;

    fn deref(&self) -> &types::Track {
        self.0
    }
}

impl<'a> Asset<'a, Clip> {
    pub fn tracks(&self) -> impl Iterator<Item = Track<'a>> {
        self.root()
            .tracks
            .get(self.sections())
            .unwrap_or_default()
            .iter()
            .map(Track)
    }

    /// The track that moves a property of the bone or node whose id is `target`.
    pub fn find(&self, target: u64, property: TrackProperty) -> Option<Track<'a>> {
        unsafe { sys::ab_clip_find(self.root(), target, property).as_ref() }.map(Track)
    }

    /// Overwrites those parts of a transform that the clip moves for `target`.
    pub fn apply(&self, target: u64, seconds: f32, transform: &mut Transform) {
        unsafe { sys::ab_clip_apply(self.root(), target, seconds, transform) }
    }
}

fn fitted(result: ErrorKind) -> Result<()> {
    match result {
        ErrorKind::OK => Ok(()),
        kind => Err(Error::new(kind, "a slice is too short for the skeleton")),
    }
}

impl Asset<'_, Skeleton> {
    /// Each bone's transform at a time, or with no clip at rest.
    pub fn pose(&self, clip: Option<Asset<Clip>>, seconds: f32, pose: &mut [Transform]) -> Result<()> {
        let clip = clip.map_or(std::ptr::null(), |clip| clip.root());
        fitted(unsafe { sys::ab_skeleton_pose(self.root(), clip, seconds, pose.as_mut_ptr(), pose.len()) })
    }

    /// Each bone's matrix in the model's space.
    pub fn matrices(&self, pose: &[Transform], bones: &mut [Matrix]) -> Result<()> {
        let (out, count) = (bones.as_mut_ptr(), bones.len());
        fitted(unsafe { sys::ab_skeleton_matrices(self.root(), pose.as_ptr(), pose.len(), out, count) })
    }

    /// Each joint's matrix for the vertex shader.
    pub fn palette(&self, bones: &[Matrix], joints: &mut [Matrix]) -> Result<()> {
        let (out, count) = (joints.as_mut_ptr(), joints.len());
        fitted(unsafe { sys::ab_skeleton_palette(self.root(), bones.as_ptr(), bones.len(), out, count) })
    }
}

impl Transform {
    pub fn matrix(&self) -> Matrix {
        unsafe { sys::ab_transform_matrix(self) }
    }
}

/// The matrix that applies the right one and then the left.
impl Mul for Matrix {
    type Output = Matrix;

    fn mul(self, inner: Matrix) -> Matrix {
        unsafe { sys::ab_matrix_multiply(&self, &inner) }
    }
}
