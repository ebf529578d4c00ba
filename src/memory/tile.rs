//! A tiled form: the texels of a layout in one wgpu texture.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use wgpu::{TextureUsages, TextureViewDimension};

use crate::access::{TileFormat, view_dimension};
use crate::desc::Layout;
use crate::device::{Context, Reservation, Stream};
use crate::{Result, Shape};

/// More than the levels of a mip chain, which are each written through a view of their own.
const CACHED_VIEWS: usize = 32;

/// Making a texture takes longer than a small launch, so a few small ones are kept when their arrays are freed.
const SPARE_TILES: usize = 8;
const LARGEST_SPARE_BYTES: u64 = 1 << 20;

#[derive(Default)]
struct Spares(Mutex<Vec<Tile>>);

/// The part of a tile that is bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub levels: Range<u32>,
    /// Layers or faces. `0..1` where there are none.
    pub layers: Range<u32>,
    pub dimension: TextureViewDimension,
}

impl Window {
    /// All layers of some levels.
    pub fn of_levels(layout: &Layout, levels: Range<u32>) -> Self {
        let layers = if layout.shape.is_stacked() { layout.sizes()[2] } else { 1 };
        Self { levels, layers: 0..layers, dimension: view_dimension(layout.shape) }
    }
}

pub(crate) struct Tile {
    pub texture: wgpu::Texture,
    pub format: TileFormat,
    pub layout: Arc<Layout>,
    /// Whether kernels may move its texels. Otherwise only wgpu's copies do, which never convert.
    pub for_kernels: bool,
    views: Mutex<Vec<(Window, wgpu::TextureView)>>,
    _reservation: Option<Reservation>,
}

impl Tile {
    pub fn new(stream: &mut Stream<'_>, layout: Arc<Layout>, format: TileFormat) -> Result<Self> {
        let ([width, height, depth], edge) = (layout.sizes(), format.block_edge());
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, stream.context.capabilities.hardware.can_store(format));
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: width * edge, height: height * edge, depth_or_array_layers: depth },
            mip_level_count: layout.levels.len() as u32,
            sample_count: 1,
            dimension: if layout.shape == Shape::D3 { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 },
            format: format.wgpu(),
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let parts = std::iter::once(&descriptor);
        let (mut textures, reservation) = stream.allocate(layout.texel_total(), parts, wgpu::Device::create_texture)?;
        Ok(Self { for_kernels: true, _reservation: Some(reservation), ..Self::of(textures.remove(0), layout, format) })
    }

    /// A freed tile of this layout and format, with whatever it held.
    pub fn reuse(stream: &mut Stream<'_>, layout: &Layout, format: TileFormat) -> Result<Option<Self>> {
        let spares = stream.context.local::<Spares>();
        let spare = spares.0.lock().extract_if(.., |spare| spare.format == format && *spare.layout == *layout).next();
        let Some(spare) = spare else { return Ok(None) };
        let (_, reservation) = stream.allocate(layout.texel_total(), std::iter::empty(), |_, ()| ())?;
        Ok(Some(Self { _reservation: Some(reservation), ..spare }))
    }

    /// Keeps it for [`reuse`](Self::reuse), if it is small.
    pub fn retire(self, context: &Context) {
        if self.layout.texel_total() <= LARGEST_SPARE_BYTES {
            let spares = context.local::<Spares>();
            let mut spares = spares.0.lock();
            spares.truncate(SPARE_TILES - 1);
            spares.insert(0, Self { _reservation: None, ..self });
        }
    }

    /// A texture that is not ours to count.
    pub fn of(texture: wgpu::Texture, layout: Arc<Layout>, format: TileFormat) -> Self {
        Self { texture, format, layout, for_kernels: false, views: Mutex::default(), _reservation: None }
    }

    pub fn view(&self, context: &Context, window: &Window) -> Result<wgpu::TextureView> {
        let mut views = self.views.lock();
        if let Some((_, view)) = views.iter().find(|(known, _)| known == window) {
            return Ok(view.clone());
        }
        let descriptor = wgpu::TextureViewDescriptor {
            dimension: Some(window.dimension),
            base_mip_level: window.levels.start,
            mip_level_count: Some(window.levels.len() as u32),
            base_array_layer: window.layers.start,
            array_layer_count: Some(window.layers.len() as u32),
            ..Default::default()
        };
        let view = context.catch("viewing an array", || self.texture.create_view(&descriptor))?;
        if views.len() == CACHED_VIEWS {
            views.remove(0);
        }
        views.push((window.clone(), view.clone()));
        Ok(view)
    }
}
