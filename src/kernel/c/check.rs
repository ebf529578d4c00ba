//! Compiles a kernel without a launch, for stand-in arguments that suit what it does with them.

use std::sync::Arc;

use super::launch::Values;
use super::pack::{Held, Packed};
use super::variables::State;
use super::{CKernel, CModule};
use crate::access::{Accessor, Handle, Role};
use crate::kernel::argument::Argument;
use crate::lang::c::with_deep_stack;
use crate::lang::ir::{DataKind, DataType, Origin, written_objects};
use crate::lang::variant::{Supply, Variant};
use crate::{
    ArrayShape, ChannelOrder, ChannelType, Format, ImageDesc, ImageFormat, Optimization, Result, Sampler, Scalar,
    Shape, TextureDesc,
};

const BLOCK: [u32; 3] = [32, 4, 1];
const SHARED_BYTES: u32 = 1024;
const SHAPES: [Shape; 8] = [
    Shape::Linear,
    Shape::D2,
    Shape::D1,
    Shape::D3,
    Shape::D2Layered,
    Shape::D1Layered,
    Shape::Cubemap,
    Shape::CubemapLayered,
];

impl CModule {
    pub fn check(&self, name: &str, kernel: Option<&CKernel>) -> Result<String> {
        let kernel = kernel.ok_or_else(|| Self::undecided(name))?;
        let mut parameters: Vec<_> = kernel.source.parameters.iter().map(|parameter| outline(&parameter.ty)).collect();
        let variables = kernel
            .source
            .variables
            .iter()
            .map(|variable| Ok(State { packed: Arc::new(outline(&variable.ty)), ..self.snapshot(variable)? }));
        let mut variables = variables.collect::<Result<Vec<_>>>()?;
        let written = with_deep_stack(|| Ok(written_objects(&kernel.source.code)))?;
        for (handle, &(origin, offset)) in kernel.source.handles().zip(&kernel.held) {
            let holder = match origin {
                Origin::Parameter(index) => &mut parameters[index],
                Origin::Variable(index) => Arc::make_mut(&mut variables[index].packed),
                Origin::Held(..) => continue,
            };
            // What is written is no list.
            if written.contains(&handle) && matches!(holder.held(offset), Held::List(..)) {
                holder.hold(offset, Held::Omitted);
            }
        }
        let stand_ins;
        let mut values = Values::new(kernel, &parameters, &variables, [8, 8, 1], [0; 3], 2);
        let compiled = self
            .variant(kernel, values.shape(kernel.source.block.unwrap_or(BLOCK), SHARED_BYTES, Optimization::BySize)?)?;

        let needs = &compiled.variant.needs;
        let stand_in = |parameter| self.stand_in(&compiled.variant, parameter).map(Held::Argument);
        stand_ins = (0..needs.objects.len()).map(stand_in).collect::<Result<Vec<_>>>()?;
        for (&object, stand_in) in needs.objects.iter().zip(&stand_ins) {
            if let Supply::Handle(slot) = needs.supply(object) {
                values.handles[slot] = stand_in;
            }
        }
        Ok(self.bind(&compiled, &values, None)?.program.source.clone())
    }

    fn stand_in(&self, variant: &Variant, parameter: usize) -> Result<Argument> {
        let (device, needs) = (&self.device, &variant.needs);
        let uses = needs.uses.iter().filter(|usage| needs.objects[usage.parameter] == needs.objects[parameter]);
        let accessors: Vec<Accessor> = uses
            .flat_map(|usage| usage.accessors.iter().copied())
            .filter(|accessor| accessor.role != Role::Query)
            .collect();
        let fitting = |shape: &&Shape| accessors.iter().filter(|accessor| accessor.fits(**shape)).count();
        let is_layered = accessors.iter().any(|accessor| accessor.name.contains("Layered"));
        let shape = *SHAPES
            .iter()
            .rev()
            .max_by_key(|shape| (fitting(shape), shape.is_stacked() == is_layered))
            .expect("there are shapes");
        Ok(match needs.parameters[parameter].kind.handle() {
            None => Sampler::default().into(),
            Some(Handle::Buffer(_)) => (&device.alloc::<u8>(256)?).into(),
            Some(Handle::Texture(_))
                if shape == Shape::Linear && needs.parameters[parameter].kind == texture_of(Scalar::F32) =>
            {
                device.texture(&device.alloc::<f32>(64)?, &TextureDesc::default())?.into()
            }
            Some(Handle::Texture(_)) if shape == Shape::Linear => {
                device.texture(&device.alloc::<i32>(64)?, &TextureDesc::default())?.into()
            }
            Some(Handle::Texture(format)) => {
                let desc =
                    if format.scalar.is_float() { TextureDesc::default().linear() } else { TextureDesc::default() };
                device.texture(&device.alloc_array_untyped(format, array_of(shape))?, &desc)?.into()
            }
            Some(Handle::Surface(format)) => {
                device.surface(&device.alloc_array_untyped(format, array_of(shape))?)?.into()
            }
            Some(Handle::Image(image_type)) => {
                let channel_type = match accessors.first() {
                    Some(accessor) if accessor.name.ends_with("imageui") => ChannelType::UnsignedInt32,
                    Some(accessor) if !accessor.moves_floats() => ChannelType::SignedInt32,
                    _ => ChannelType::Float,
                };
                let desc = ImageDesc::new(image_type, array_of(image_type.shape()).extent);
                device.image(ImageFormat { order: ChannelOrder::Rgba, channel_type }, &desc)?.into()
            }
        })
    }
}

fn texture_of(scalar: Scalar) -> crate::lang::Kind {
    crate::lang::Kind::Handle(Handle::Texture(Format { scalar, channels: 4 }))
}

/// Zeros, with the handles left open. An array of handles has its first two, and a pointer to handles a list of two.
fn outline(ty: &Arc<DataType>) -> Packed {
    let mut packed = Packed::zeros(ty);
    ty.visit_handles(0, "", &mut |offset, path, handle| {
        let held = match &handle.kind {
            _ if path.split('[').skip(1).any(|index| !index.starts_with("0]") && !index.starts_with("1]")) => return,
            DataKind::Pointer(Some(element)) if element.handle_count() > 0 => {
                Held::List(Arc::new(outline(&DataType::array(element, 2))), 2)
            }
            DataKind::Local => Held::Argument(Argument::local(SHARED_BYTES)),
            _ => Held::Omitted,
        };
        packed.hold(offset, held);
    });
    packed
}

fn array_of(shape: Shape) -> ArrayShape {
    match shape {
        Shape::Linear | Shape::D1 => [8].into(),
        Shape::D2 => [8, 8].into(),
        Shape::D3 => [8, 8, 8].into(),
        Shape::D1Layered => ArrayShape::layered([8], 2),
        Shape::D2Layered => ArrayShape::layered([8, 8], 2),
        Shape::Cubemap => ArrayShape::cubemap(8),
        Shape::CubemapLayered => ArrayShape::layered_cubemap(8, 2),
    }
}
