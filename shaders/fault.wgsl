// Failures of a launch, and its printf. The numbers are those of `Fault`, and the words those that `device/record.rs`
// reads: four counts, a record for each launch, and the log. `tf_args.kernel` is the number of the launch's record.

const tf_loop_cut_short = 1u;
const tf_loop_limit = 2u;
const tf_surface_out_of_range = 3u;
const tf_surface_misaligned = 4u;
const tf_reported = 5u;

const tf_log_reserved = 0u;
const tf_log_kept = 1u;
const tf_log_lost = 2u;

fn tf_record() -> u32 {
    return 4u + 10u * tf_args.kernel;
}

// Returns whether this is the launch's first fault.
fn tf_fault(code: u32, details: vec3i) -> bool {
    let at = tf_record();
    // The top bit claims the record, so that only the first fault writes it.
    let is_first = atomicOr(&tf_faults[at], 0x80000000u) == 0u;
    if is_first {
        atomicOr(&tf_faults[at], code);
        atomicStore(&tf_faults[at + 1u], u32(details.x));
        atomicStore(&tf_faults[at + 2u], u32(details.y));
        atomicStore(&tf_faults[at + 3u], u32(details.z));
    }
    return is_first;
}

// Fails the launch with one of the program's messages.
fn tf_report(message: i32, block: vec3i, thread: vec3i, offset: vec2u) {
    if tf_fault(tf_reported, block) {
        let at = tf_record();
        atomicStore(&tf_faults[at + 4u], u32(thread.x));
        atomicStore(&tf_faults[at + 5u], u32(thread.y));
        atomicStore(&tf_faults[at + 6u], u32(thread.z));
        atomicStore(&tf_faults[at + 7u], u32(message));
        atomicStore(&tf_faults[at + 8u], offset.x);
        atomicStore(&tf_faults[at + 9u], offset.y);
    }
}

// Reserves an entry of the log, and returns where its arguments go, or -1 if the log is full.
fn tf_print_start(message: i32, words: i32) -> i32 {
    let first = min(arrayLength(&tf_faults) / 2u, 8192u);
    let room = arrayLength(&tf_faults) - first;
    let size = 2u + u32(words);
    // The count stops once the log is full, so that it cannot wrap around.
    if atomicLoad(&tf_faults[tf_log_reserved]) < room {
        let at = atomicAdd(&tf_faults[tf_log_reserved], size);
        if at + size <= room {
            atomicAdd(&tf_faults[tf_log_kept], size);
            atomicStore(&tf_faults[first + at], tf_args.kernel);
            atomicStore(&tf_faults[first + at + 1u], u32(message));
            return i32(first + at + 2u);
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
