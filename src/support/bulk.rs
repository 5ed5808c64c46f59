//! Arrays with an entry for each vertex, triangle or pixel.
//!
//! The first write to each page of fresh memory is a trip into the kernel. With ordinary pages those trips take a third
//! of the time of a simple picture. So a large array gets a mapping of its own, and asks for huge pages.
//! The next frame, or the next call from a program, mostly wants the same sizes again, so a few are kept for it.

use std::alloc::{Layout, handle_alloc_error};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;
const MOST_SPARE_BYTES: usize = 64 << 20;

/// No one waits for its lock, which a thread may have held when the process forked.
static SPARE: Mutex<Vec<MmapMut>> = Mutex::new(Vec::new());

/// A slice that owns its items. A hot loop should borrow the slice once, since finding it takes a few instructions.
pub struct Bulk<T>(BulkStorage<T>);

enum BulkStorage<T> {
    Heap(Vec<T>),
    /// The count is narrow so that the compiler knows its bytes not to overflow, and finds the slice without dividing.
    Mapped {
        pages: HugePages,
        count: u32,
    },
}

impl<T: Pod> Bulk<T> {
    /// Nothing if there is not enough memory.
    pub fn try_zeroed(count: usize) -> Option<Self> {
        let bytes = count.checked_mul(size_of::<T>())?;
        match u32::try_from(count) {
            Ok(count) if bytes >= HUGE_PAGE => {
                let pages = HugePages::zeroed(bytes)?;
                Some(Self(BulkStorage::Mapped { pages, count }))
            }
            _ => bytemuck::try_zeroed_vec(count).ok().map(Self::from),
        }
    }

    /// Without enough memory it fails as any allocation does.
    pub fn zeroed(count: usize) -> Self {
        let layout = || Layout::array::<T>(count).unwrap_or(Layout::new::<T>());
        Self::try_zeroed(count).unwrap_or_else(|| handle_alloc_error(layout()))
    }

    pub fn truncate(&mut self, length: usize) {
        match &mut self.0 {
            BulkStorage::Heap(items) => items.truncate(length),
            BulkStorage::Mapped { count, .. } => *count = length.min(*count as usize) as u32,
        }
    }

    /// The same bytes as items that each hold several of these, such as floats as vectors.
    pub fn regroup<U: Pod>(self) -> Bulk<U> {
        const { assert!(size_of::<U>().is_multiple_of(size_of::<T>())) };
        Bulk(match self.0 {
            BulkStorage::Heap(items) => BulkStorage::Heap(
                bytemuck::try_cast_vec(items)
                    .unwrap_or_else(|(_, items)| bytemuck::pod_collect_to_vec(&items)),
            ),
            BulkStorage::Mapped { pages, count } => BulkStorage::Mapped {
                pages,
                count: count / (size_of::<U>() / size_of::<T>()) as u32,
            },
        })
    }

    pub fn into_vec(self) -> Vec<T> {
        match self.0 {
            BulkStorage::Heap(items) => items,
            BulkStorage::Mapped { .. } => self.to_vec(),
        }
    }
}

/// A mapping that becomes a spare when it is dropped. It is an `Option` only so that `drop` can move it out.
struct HugePages(Option<MmapMut>);

impl HugePages {
    fn zeroed(bytes: usize) -> Option<Self> {
        let length = bytes.checked_next_multiple_of(HUGE_PAGE)?;
        if let Some(mut pages) = Self::spare(length) {
            pages[..bytes].fill(0);
            return Some(Self(Some(pages)));
        }
        let pages = MmapMut::map_anon(length).ok()?;
        // Where the advice is refused, the pages are ordinary ones.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Some(Self(Some(pages)))
    }

    /// If none fits, the work has changed, and all are given back before more memory is taken.
    fn spare(length: usize) -> Option<MmapMut> {
        let mut spare = SPARE.try_lock().ok()?;
        let found = spare.iter().position(|pages| pages.len() == length);
        if found.is_none() {
            spare.clear();
        }
        Some(spare.swap_remove(found?))
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        self.0.as_deref_mut().unwrap_or_default()
    }
}

impl Drop for HugePages {
    fn drop(&mut self) {
        if let (Some(pages), Ok(mut spare)) = (self.0.take(), SPARE.try_lock())
            && spare.iter().map(|pages| pages.len()).sum::<usize>() + pages.len()
                <= MOST_SPARE_BYTES
        {
            spare.push(pages);
        }
    }
}

/// Frees a large `Vec` that is done with before a run's memory peaks.
///
/// When glibc frees a block of up to 32 MB, it takes every later block up to that size from its heap, which keeps the
/// pages of what is freed. A block that was first shrunk gives it no such hint.
pub fn release<T>(mut items: Vec<T>) {
    items.clear();
    items.shrink_to(1);
    // The compiler could otherwise skip the shrinking.
    std::hint::black_box(items);
}

impl<T: Pod> Deref for Bulk<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            BulkStorage::Heap(items) => items,
            BulkStorage::Mapped { pages, count } => {
                bytemuck::cast_slice(&pages.bytes()[..*count as usize * size_of::<T>()])
            }
        }
    }
}

impl<T: Pod> DerefMut for Bulk<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            BulkStorage::Heap(items) => items,
            BulkStorage::Mapped { pages, count } => {
                bytemuck::cast_slice_mut(&mut pages.bytes_mut()[..*count as usize * size_of::<T>()])
            }
        }
    }
}

impl<T> From<Vec<T>> for Bulk<T> {
    fn from(items: Vec<T>) -> Self {
        Self(BulkStorage::Heap(items))
    }
}

impl<T> Default for Bulk<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> FromIterator<T> for Bulk<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

/// One that grows moves to ordinary memory.
impl<T: Pod> Extend<T> for Bulk<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, more: I) {
        let mut items = std::mem::take(self).into_vec();
        items.extend(more);
        *self = items.into();
    }
}

impl<'a, T: Pod> IntoIterator for &'a Bulk<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Pod> Clone for Bulk<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl<T: Pod + PartialEq> PartialEq for Bulk<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Bulk<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_that_are_used_again_are_zero() {
        for count in [HUGE_PAGE + 9, HUGE_PAGE + 1, 2 * HUGE_PAGE].repeat(3) {
            let mut bytes = Bulk::<u8>::zeroed(count);
            assert!(bytes.iter().all(|&byte| byte == 0));
            bytes.fill(7);
        }
    }

    #[test]
    fn small_and_large_arrays_behave_alike() {
        for count in [0, 6, 3 * HUGE_PAGE] {
            let mut numbers = Bulk::<u16>::zeroed(count + 3);
            assert!(numbers.iter().all(|&number| number == 0));
            numbers[count..].copy_from_slice(&[7, 8, 9]);
            let mut triples = numbers.clone().regroup::<[u16; 3]>();
            assert_eq!(triples.len(), count / 3 + 1);
            assert_eq!(triples.last(), Some(&[7, 8, 9]));
            triples.truncate(count / 3);
            assert_eq!(triples.into_vec(), vec![[0; 3]; count / 3]);
        }
        assert!(Bulk::<u64>::try_zeroed(usize::MAX / 4).is_none());
    }
}
