// Failures of a launch. The numbers are those of `Fault`, and the host reads the record at its next wait.

const tf_loop_cut_short = 1u;
const tf_loop_limit = 2u;
const tf_surface_out_of_range = 3u;
const tf_surface_misaligned = 4u;

fn tf_fault(code: u32, details: vec3i) {
    // The top bit claims the record, so that only the first fault writes it.
    if atomicOr(&tf_faults[1], 0x80000000u) == 0u {
        atomicStore(&tf_faults[0], code);
        atomicOr(&tf_faults[1], tf_args.kernel);
        atomicStore(&tf_faults[2], u32(details.x));
        atomicStore(&tf_faults[3], u32(details.y));
        atomicStore(&tf_faults[4], u32(details.z));
    }
}

// lavapipe 22 gives all loops of an invocation 65,535 iterations in all, and after that ends each one early without
// a word. So this runs last: two turns, with a count that the compiler cannot know.
fn tf_check_loops() {
    var turns = 0u;
    let wanted = 2u + (tf_args.kernel >> 31u);
    while turns < wanted {
        turns += 1u + (tf_args.kernel >> 30u);
    }
    if turns < 2u {
        tf_fault(tf_loop_cut_short, vec3i());
    }
}

// The workgroup's place in the whole grid, of which a dispatch may be one slice.
fn tf_whole_group(group: vec3u) -> vec3u {
    return group + vec3u(tf_args.first_group_x, tf_args.first_group_y, tf_args.first_group_z);
}

fn tf_stop_loop() {
    tf_fault(tf_loop_limit, vec3i());
}
