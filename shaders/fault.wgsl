// Failures of a launch, and its printf. The numbers are those of `Fault`, and the words those of the `Record` that the
// host reads at its next wait.

const tf_loop_cut_short = 1u;
const tf_loop_limit = 2u;
const tf_surface_out_of_range = 3u;
const tf_surface_misaligned = 4u;
const tf_reported = 5u;

const tf_log_reserved = 11u;
const tf_log_kept = 12u;
const tf_log_lost = 13u;
const tf_log_first = 14u;

// Returns whether this is the first fault.
fn tf_fault(code: u32, details: vec3i) -> bool {
    // The top bit claims the record, so that only the first fault writes it.
    let is_first = atomicOr(&tf_faults[1], 0x80000000u) == 0u;
    if is_first {
        atomicStore(&tf_faults[0], code);
        atomicOr(&tf_faults[1], tf_args.kernel);
        atomicStore(&tf_faults[2], u32(details.x));
        atomicStore(&tf_faults[3], u32(details.y));
        atomicStore(&tf_faults[4], u32(details.z));
    }
    return is_first;
}

// Fails the launch with one of the program's messages.
fn tf_report(message: i32, block: vec3i, thread: vec3i, offset: vec2u) {
    if tf_fault(tf_reported, block) {
        atomicStore(&tf_faults[5], u32(thread.x));
        atomicStore(&tf_faults[6], u32(thread.y));
        atomicStore(&tf_faults[7], u32(thread.z));
        atomicStore(&tf_faults[8], u32(message));
        atomicStore(&tf_faults[9], offset.x);
        atomicStore(&tf_faults[10], offset.y);
    }
}

// Reserves an entry of the log, and returns where its arguments go, or -1 if the log is full.
fn tf_print_start(message: i32, words: i32) -> i32 {
    let room = arrayLength(&tf_faults) - tf_log_first;
    let size = 2u + u32(words);
    // The count stops once the log is full, so that it cannot wrap around.
    if atomicLoad(&tf_faults[tf_log_reserved]) < room {
        let at = atomicAdd(&tf_faults[tf_log_reserved], size);
        if at + size <= room {
            atomicAdd(&tf_faults[tf_log_kept], size);
            atomicStore(&tf_faults[tf_log_first + at], tf_args.kernel);
            atomicStore(&tf_faults[tf_log_first + at + 1u], u32(message));
            return i32(tf_log_first + at + 2u);
        }
    }
    atomicAdd(&tf_faults[tf_log_lost], 1u);
    return -1;
}

fn tf_print_word(start: i32, index: i32, word: i32) {
    if start >= 0 {
        atomicStore(&tf_faults[start + index], u32(word));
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
