//! Chooses the form that a texture is read from, and whether the texture unit or the shader filters it.

use std::fmt;

use super::probe;
use crate::access::{Encoding, FetchPath, TileFormat};
use crate::desc::Sampling;
use crate::texture::Fetchable;
use crate::{AddressMode, Precision, Result, Texture};

/// How a texture is read, from [`Texture::plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The texture unit filters it. Otherwise the shader loads texels and blends them.
    pub uses_sampler: bool,
    /// It is read from a wgpu texture. Otherwise it is read from buffers.
    pub is_tiled: bool,
    /// Why the sampler is used, or why not.
    pub reason: &'static str,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.uses_sampler { "a sampler" } else { "loads" };
        write!(f, "{path} from {}: {}", if self.is_tiled { "a texture" } else { "buffers" }, self.reason)
    }
}

impl Texture {
    /// The path that its fetches take, and why. The first call for a class of formats runs a quick probe.
    ///
    /// Two things about a kernel can change it. One with a loop has pitched memory copied to a texture for the sampler,
    /// and one that also writes the memory reads it by loads.
    pub fn plan(&self) -> Result<Plan> {
        let Route { path, tile, reason } = route(self.fetchable(), Circumstances::default())?;
        Ok(Plan { uses_sampler: matches!(path, FetchPath::Sampler { .. }), is_tiled: tile.is_some(), reason })
    }
}

/// What the launch adds to the texture's own descriptor.
#[derive(Clone, Copy, Default)]
pub(super) struct Circumstances {
    /// The launch also writes these texels' memory.
    pub is_written: bool,
    pub gathers: bool,
    /// The kernel has a loop, so it is likely to read each texel many times.
    pub rereads: bool,
    /// The launch has not found room for its copies.
    pub lacks_memory: bool,
}

pub(super) struct Route {
    pub path: FetchPath,
    /// `None` for the linear form.
    pub tile: Option<TileFormat>,
    pub reason: &'static str,
}

pub(super) fn route(fetchable: &Fetchable, circumstances: Circumstances) -> Result<Route> {
    let Fetchable { texels, sampling, compressed, on_trial, .. } = fetchable;
    let (allocation, device) = (&texels.allocation, &texels.allocation.device);
    let hardware = &device.capabilities().hardware;
    let home = allocation.home_format.filter(|_| texels.is_array && !circumstances.is_written);

    let reason = match hardware.sampled_format(sampling, &texels.whole, *compressed) {
        Err(reason) => reason,
        Ok(format) if let Some(path) = *on_trial => {
            return Ok(Route { path, tile: Some(format), reason: "it is on trial" });
        }
        Ok(_) if circumstances.gathers => "the kernel also gathers from it",
        Ok(_) if circumstances.is_written => "the launch also writes it",
        Ok(format) if !sampling.linear && home != Some(format) => "point reads do not pay for a copy",
        Ok(_) if !texels.is_array && !circumstances.rereads => "a copy into a texture would cost more than it saves",
        Ok(format)
            if home != Some(format)
                && (circumstances.lacks_memory || !allocation.can_derive(&texels.whole, format)) =>
        {
            "there is no room for a copy that the sampler could read"
        }
        Ok(format) => match probe::sampler(device, sampling, texels.layout.sizes(), format)? {
            Some(repairs) => {
                let seamless = Sampling { seamless: true, address: [AddressMode::Clamp; 3], ..*sampling };
                let picks_faces = sampling.shape.is_cubemap()
                    && hardware.cube_arrays
                    && !repairs.texels
                    && probe::sampler(device, &seamless, texels.layout.sizes(), format)?.is_some();
                let path = FetchPath::Sampler { blends_border: hardware.blends_border(sampling), picks_faces, repairs };
                return Ok(Route {
                    path,
                    tile: Some(format),
                    reason: "the sampler agreed with the shader in the probe",
                });
            }
            None => "the sampler failed the probe",
        },
    };

    // Loads gain too little from a tiled form to pay for one, so they use it only where it exists already.
    let bits = TileFormat::plain(Encoding::Uint, sampling.format).bits();
    let tile = compressed.or(home.filter(|home| home.bits() == bits));
    let needs_bits =
        sampling.blends_integers() || sampling.srgb || circumstances.gathers && sampling.precision == Precision::Cuda;
    let converted = match tile.map(TileFormat::encoding) {
        Some(None) => true,
        Some(Some(Encoding::Unorm)) if sampling.normalizes && !needs_bits && sampling.format == bits => {
            on_trial.is_some()
                || sampling.linear && !circumstances.gathers
                || probe::converts_exactly(device, bits.scalar)?
        }
        _ => false,
    };
    Ok(Route { path: FetchPath::Loads { converted }, tile, reason })
}
