//! Texture references: textures that belong to a module and are bound between launches.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Resource, Texture};
use crate::{Device, Error, ReadMode, Result, TextureDesc};

/// A module's `texture<>` or `texture_reference<T>`, from [`Module::texture_reference`](crate::Module::texture_reference).
///
/// A launch keeps the binding and the descriptor that it was made with.
#[derive(Clone)]
#[doc(alias = "textureReference", alias = "hipTexRef", alias = "CUtexref")]
pub struct TextureReference(Arc<Inner>);

struct Inner {
    device: Device,
    name: String,
    /// What the declaration of a `texture<>` fixes.
    read_mode: Option<ReadMode>,
    state: Mutex<State>,
}

struct State {
    desc: TextureDesc,
    /// With its alignment offset.
    bound: Option<(Texture, usize)>,
}

impl TextureReference {
    pub(crate) fn new(device: &Device, name: &str, read_mode: Option<ReadMode>) -> Self {
        let desc = TextureDesc { read_mode: read_mode.unwrap_or_default(), ..TextureDesc::default() };
        let state = Mutex::new(State { desc, bound: None });
        Self(Arc::new(Inner { device: device.clone(), name: name.to_owned(), read_mode, state }))
    }

    /// Its name in the module.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Binds linear memory, 2D memory, an array or a mipmapped array, and returns the alignment offset.
    ///
    /// As in CUDA, the texture starts at the multiple of [`Limits::texture_alignment`](crate::Limits) below the
    /// memory's start. The offset is that distance in bytes: a kernel adds it, in texels, to x. It is 0 for a whole
    /// allocation.
    #[doc(alias = "hipBindTexture", alias = "hipBindTexture2D", alias = "hipBindTextureToArray")]
    #[doc(alias = "hipBindTextureToMipmappedArray", alias = "cudaBindTexture", alias = "cudaBindTextureToArray")]
    pub fn bind(&self, resource: &impl Resource) -> Result<usize> {
        let (mut resource, device, mut state) = (resource.resource_desc()?, &self.0.device, self.0.state.lock());
        let offset = resource.align_down(device.limits().texture_alignment.into())?;
        state.bound = Some((device.texture(&resource, &state.desc)?, offset));
        Ok(offset)
    }

    /// Lets go of the memory. Launches that are queued keep it.
    #[doc(alias = "hipUnbindTexture", alias = "cudaUnbindTexture")]
    pub fn unbind(&self) {
        self.0.state.lock().bound = None;
    }

    /// What the last [`bind`](Self::bind) returned.
    #[doc(alias = "hipGetTextureAlignmentOffset", alias = "cudaGetTextureAlignmentOffset")]
    pub fn alignment_offset(&self) -> Result<usize> {
        self.bound().map(|(_, offset)| offset)
    }

    /// The binding as a texture object, which also tells its memory.
    #[doc(alias = "hipTexRefGetAddress", alias = "hipTexRefGetArray", alias = "hipTexRefGetFormat")]
    pub fn texture(&self) -> Result<Texture> {
        self.bound().map(|(texture, _)| texture)
    }

    /// How it is read.
    #[doc(alias = "hipTexRefGetAddressMode", alias = "hipTexRefGetFilterMode", alias = "hipTexRefGetFlags")]
    pub fn desc(&self) -> TextureDesc {
        self.0.state.lock().desc
    }

    /// Sets how later launches read it. A descriptor that does not suit the bound memory changes nothing.
    /// The read mode of a `texture<>` is that of its declaration.
    #[doc(alias = "hipTexRefSetAddressMode", alias = "hipTexRefSetFilterMode", alias = "hipTexRefSetFlags")]
    pub fn set_desc(&self, desc: &TextureDesc) -> Result<()> {
        let desc = &TextureDesc { read_mode: self.0.read_mode.unwrap_or(desc.read_mode), ..*desc };
        let mut state = self.0.state.lock();
        if let Some((texture, _)) = &mut state.bound {
            *texture = self.0.device.texture(texture.resource_desc(), desc)?;
        }
        state.desc = *desc;
        Ok(())
    }

    fn bound(&self) -> Result<(Texture, usize)> {
        self.0.state.lock().bound.clone().ok_or_else(|| Error::Unbound { name: self.0.name.clone() })
    }
}

impl fmt::Debug for TextureReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextureReference").field(&self.0.name).finish()
    }
}
