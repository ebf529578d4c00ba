//! The real entry point of every program. It places the workgroup in the whole grid, and then calls the kernel.

use crate::access::{Hardware, Instance, Program, ProgramBuilder};

/// `body` can name `tf_group`, `tf_local` and the `builtins`, which are further parameters.
pub(super) fn entry_point(
    builder: &mut ProgramBuilder<'_>,
    hardware: &Hardware,
    instance: &Instance,
    [x, y, z]: [u32; 3],
    builtins: &str,
    body: &str,
) -> String {
    // Only software drivers are known to cut loops short, and there the check costs nothing.
    let check = if builder.has_loops && hardware.software { "\n    tf_check_loops();" } else { "" };
    let text = format!(
        "@compute @workgroup_size({x}, {y}, {z})
fn {entry}(@builtin(workgroup_id) tf_slice_group: vec3u, @builtin(local_invocation_id) tf_local: vec3u{builtins}) {{
    let tf_group = tf_whole_group(tf_slice_group);
    {body}{check}
}}
",
        entry = Program::ENTRY
    );
    builder.link(instance, &text)
}
