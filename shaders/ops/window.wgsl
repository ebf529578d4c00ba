// A part of the input in workgroup memory. Each pixel is addressed and converted once, however many taps read it.
//
// The kernel says what it holds, in `window_pixel`. Every index is plainly bounded, which saves naga's check on each.

#if has_window
const ROWS_AT_ONCE = {{lanes}}u / 16;
const WINDOW = vec2u({{window_columns}} * 16, {{window_rows}} * ROWS_AT_ONCE);
// An odd pitch spreads a column over the memory's banks.
const PITCH = WINDOW.x + 1;
var<workgroup> window: array<Value, PITCH * WINDOW.y>;

fn fill_window(lane: u32) {
    let column = lane & 15u;
    let row = min(lane / 16u, ROWS_AT_ONCE - 1u);
#for y in window_rows
#for x in window_columns
    let value_{{x}}_{{y}} = window_pixel(vec2i(vec2u(column + {{x}} * 16, row + {{y}} * ROWS_AT_ONCE)));
#end
#end
#for y in window_rows
#for x in window_columns
    window[row * PITCH + column + {{y}} * ROWS_AT_ONCE * PITCH + {{x}} * 16] = value_{{x}}_{{y}};
#end
#end
    workgroupBarrier();
}

// One of the taps whose first is at `first`.
fn from_window(first: vec2i, x: u32, y: u32) -> Value {
    const LAST = (WINDOW.y - {{rows_of_taps}}) * PITCH + WINDOW.x - TAPS;
    return window[min(u32(first.y) * PITCH + u32(first.x), LAST) + y * PITCH + x];
}
#end
