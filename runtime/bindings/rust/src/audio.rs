use crate::{sys, types::Audio, Asset, Range};

impl Asset<'_, Audio> {
    /// Decodes as many whole frames of a pcm16 or adpcm sound as fit, and returns how many.
    pub fn decode(&self, first_frame: u64, samples: &mut [i16]) -> usize {
        unsafe { sys::ab_audio_decode(self.root(), first_frame, samples.as_mut_ptr(), samples.len()) }
    }

    /// Where its samples or encoded bytes lie.
    pub fn range(&self) -> Range {
        unsafe { sys::ab_audio_range(self.root()) }
    }
}

/// Decodes one block of a sound that is read in ranges, without its first `skip` frames. Returns how many frames.
pub fn decode_adpcm(block: &[u8], channels: u32, skip: u32, samples: &mut [i16]) -> usize {
    let (out, capacity) = (samples.as_mut_ptr(), samples.len());
    unsafe { sys::ab_adpcm_decode(block.as_ptr().cast(), block.len(), channels, skip, out, capacity) }
}
