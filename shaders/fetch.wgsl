// HIP's 23 fetch functions. Their parameter types are what a kernel's arguments are converted to.

fn $tex1Dfetch(x: i32) -> {{value}} {
    let inside = u32(x) < args.size.x;
    let bits = $read(select(0u, args.offset + u32(x) * {{units}}u, inside));
    return $result($convert(select(vec4u(), bits, inside)));
}

fn $tex2Dgather(x: f32, y: f32, channel: i32) -> vec4<{{lane}}> {
    return vec4<{{lane}}>($gather(vec3f(x, y, 0.0), u32(channel)));
}

fn $tex1D(x: f32) -> {{value}} {
    return $result($sample(vec3f(x, {{y_of_1d}}, 0.0), 0u, $level_without_bias()));
}

fn $tex1DLod(x: f32, level: f32) -> {{value}} {
    return $result($sample(vec3f(x, {{y_of_1d}}, 0.0), 0u, $level(level)));
}

fn $tex1DGrad(x: f32, dx: f32, dy: f32) -> {{value}} {
    return $result($sample_gradients(vec3f(x, {{y_of_1d}}, 0.0), 0u, vec3f(dx, 0.0, 0.0), vec3f(dy, 0.0, 0.0)));
}

fn $tex2D(x: f32, y: f32) -> {{value}} {
    return $result($sample(vec3f(x, y, 0.0), 0u, $level_without_bias()));
}

fn $tex2DLod(x: f32, y: f32, level: f32) -> {{value}} {
    return $result($sample(vec3f(x, y, 0.0), 0u, $level(level)));
}

fn $tex2DGrad(x: f32, y: f32, dx: vec2f, dy: vec2f) -> {{value}} {
    return $result($sample_gradients(vec3f(x, y, 0.0), 0u, vec3f(dx, 0.0), vec3f(dy, 0.0)));
}

fn $tex3D(x: f32, y: f32, z: f32) -> {{value}} {
    return $result($sample(vec3f(x, y, z), 0u, $level_without_bias()));
}

fn $tex3DLod(x: f32, y: f32, z: f32, level: f32) -> {{value}} {
    return $result($sample(vec3f(x, y, z), 0u, $level(level)));
}

fn $tex3DGrad(x: f32, y: f32, z: f32, dx: vec3f, dy: vec3f) -> {{value}} {
    return $result($sample_gradients(vec3f(x, y, z), 0u, dx, dy));
}

fn $tex1DLayered(x: f32, layer: i32) -> {{value}} {
    return $result($sample(vec3f(x, 0.5, 0.0), $layer(layer), $level_without_bias()));
}

fn $tex1DLayeredLod(x: f32, layer: i32, level: f32) -> {{value}} {
    return $result($sample(vec3f(x, 0.5, 0.0), $layer(layer), $level(level)));
}

fn $tex1DLayeredGrad(x: f32, layer: i32, dx: f32, dy: f32) -> {{value}} {
    return $result($sample_gradients(vec3f(x, 0.5, 0.0), $layer(layer), vec3f(dx, 0.0, 0.0), vec3f(dy, 0.0, 0.0)));
}

fn $tex2DLayered(x: f32, y: f32, layer: i32) -> {{value}} {
    return $result($sample(vec3f(x, y, 0.0), $layer(layer), $level_without_bias()));
}

fn $tex2DLayeredLod(x: f32, y: f32, layer: i32, level: f32) -> {{value}} {
    return $result($sample(vec3f(x, y, 0.0), $layer(layer), $level(level)));
}

fn $tex2DLayeredGrad(x: f32, y: f32, layer: i32, dx: vec2f, dy: vec2f) -> {{value}} {
    return $result($sample_gradients(vec3f(x, y, 0.0), $layer(layer), vec3f(dx, 0.0), vec3f(dy, 0.0)));
}

fn $texCubemap(x: f32, y: f32, z: f32) -> {{value}} {
    return $sample_cube(vec3f(x, y, z), 0, $level_without_bias());
}

fn $texCubemapLod(x: f32, y: f32, z: f32, level: f32) -> {{value}} {
    return $sample_cube(vec3f(x, y, z), 0, $level(level));
}

fn $texCubemapGrad(x: f32, y: f32, z: f32, dx: vec3f, dy: vec3f) -> {{value}} {
    return $sample_cube_gradients(vec3f(x, y, z), 0, dx, dy);
}

fn $texCubemapLayered(x: f32, y: f32, z: f32, layer: i32) -> {{value}} {
    return $sample_cube(vec3f(x, y, z), layer, $level_without_bias());
}

fn $texCubemapLayeredLod(x: f32, y: f32, z: f32, layer: i32, level: f32) -> {{value}} {
    return $sample_cube(vec3f(x, y, z), layer, $level(level));
}

fn $texCubemapLayeredGrad(x: f32, y: f32, z: f32, layer: i32, dx: vec3f, dy: vec3f) -> {{value}} {
    return $sample_cube_gradients(vec3f(x, y, z), layer, dx, dy);
}
