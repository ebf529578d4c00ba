//! Runs tables of one-line facts about C, many to a kernel.
//!
//! A fact is a condition, or `statements => condition`. A line that is indented further continues the one before.
//! Facts can use these names, whose values the compiler cannot know:
//!
//! | name | value |
//! | --- | --- |
//! | `n`, `z` | the ints 1 and 0 |
//! | `x` | the float 1 |
//! | `t`, `size` | the thread's rank in its block, and the number of threads there |
//! | `memory` | zeroed ints in a buffer, which belong to this fact and this block |

use texfetch::{Device, Result, Source};

use crate::devices;

const MEMORY_WORDS: usize = 2048;

/// Facts in CUDA, which hold in one thread: with unknown inputs, and also when the compiler folds them.
#[track_caller]
pub fn hold(declarations: &str, facts: &str) {
    hold_in("facts.cu", declarations, facts);
}

/// The same in the language that the file's name tells.
#[track_caller]
pub fn hold_in(file: &str, declarations: &str, facts: &str) {
    let table = Table { file, declarations, inputs: "inputs[0]", blocks: 1, block: [1; 3] };
    table.assert(devices(), facts);
    Table { inputs: "1", ..table }.assert(&devices()[..1], facts);
}

/// Facts that hold in every thread of two blocks.
#[track_caller]
pub fn hold_in_blocks(file: &str, block: [u32; 3], declarations: &str, facts: &str) {
    Table { file, declarations, inputs: "inputs[0]", blocks: 2, block }.assert(devices(), facts);
}

#[derive(Clone, Copy)]
struct Table<'a> {
    file: &'a str,
    declarations: &'a str,
    /// The expression that `n` gets its value from.
    inputs: &'a str,
    blocks: u32,
    block: [u32; 3],
}

impl Table<'_> {
    #[track_caller]
    fn assert(&self, devices: &[Device], facts: &str) {
        let facts = split(facts);
        for (gpu, name) in devices.iter().zip(["full", "minimal"]) {
            let faults = self.faults(gpu, &facts).join("\n");
            assert!(faults.is_empty(), "on the {name} device, n = {}, block {:?}:\n{faults}", self.inputs, self.block);
        }
    }

    /// A kernel that does not compile is halved until the facts at fault stand alone.
    fn faults(&self, gpu: &Device, facts: &[String]) -> Vec<String> {
        match (self.run(gpu, facts), facts) {
            (Ok(verdicts), _) => {
                let threads = verdicts.chunks(verdicts.len() / facts.len());
                let fault = |(fact, verdicts): (_, &[u32])| {
                    let thread = verdicts.iter().position(|&verdict| verdict != 1)?;
                    Some(format!("FALSE in thread {thread}: {fact}"))
                };
                facts.iter().zip(threads).filter_map(fault).collect()
            }
            (Err(error), [fact]) => vec![format!("REFUSED: {fact}\n{error}")],
            (Err(error), _) => {
                let faults: Vec<_> = facts.chunks(facts.len().div_ceil(2)).flat_map(|f| self.faults(gpu, f)).collect();
                if faults.is_empty() { vec![format!("REFUSED together: {facts:#?}\n{error}")] } else { faults }
            }
        }
    }

    fn run(&self, gpu: &Device, facts: &[String]) -> Result<Vec<u32>> {
        let (inputs, blocks) = (gpu.upload(&[1_i32])?, self.blocks as usize);
        let verdicts = gpu.alloc::<u32>(facts.len() * blocks * self.block.iter().product::<u32>() as usize)?;
        let scratch = gpu.alloc::<i32>(facts.len() * blocks * MEMORY_WORDS)?;
        let kernel = gpu.load(Source::text(self.file, self.source(facts)))?.kernel("facts")?;
        kernel.launch([self.blocks], self.block, (&verdicts, &inputs, &scratch))?;
        verdicts.read()
    }

    fn source(&self, facts: &[String]) -> String {
        let Self { declarations, inputs, blocks, block: [width, height, depth], .. } = *self;
        let (head, global, [x, y, z], block) = if self.file.ends_with(".cl") {
            ("kernel", "global", ["get_local_id(0)", "get_local_id(1)", "get_local_id(2)"], "get_group_id(0)")
        } else {
            ("__global__", "", ["threadIdx.x", "threadIdx.y", "threadIdx.z"], "blockIdx.x")
        };
        let mut text = format!(
            "{declarations}
            {head} void facts({global} unsigned* verdicts, {global} const int* inputs, {global} int* scratch) {{
                int n = {inputs}, z = n - 1, t = {x} + {width} * ({y} + {height} * {z}), size = {};
                float x = n;\n",
            width * height * depth
        );
        for (index, fact) in facts.iter().enumerate() {
            let (statements, condition) = fact.split_once("=> ").unwrap_or(("", fact));
            let slot = format!("({index} * {blocks} + {block})");
            text += &format!("{{ {global} int* memory = scratch + {slot} * {MEMORY_WORDS};\n{statements}\n");
            text += &format!("verdicts[{slot} * size + t] = ({condition}) ? 1 : 2; }}\n");
        }
        text + "}"
    }
}

pub fn split(table: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<_> = table.lines().filter(|line| !line.trim().is_empty()).collect();
    let facts = lines.chunk_by(|_, next| indent(next) > indent(lines[0]));
    facts.map(|lines| lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_false_fact_and_a_refused_one_are_named() {
    let table = Table { file: "facts.cu", declarations: "", inputs: "inputs[0]", blocks: 1, block: [4, 1, 1] };
    let faults = table.faults(&devices()[0], &split("n == 1\nint a = t;\n  => a < 3\nunknown"));
    assert_eq!(faults[0], "FALSE in thread 3: int a = t; => a < 3");
    assert!(faults.len() == 2 && faults[1].starts_with("REFUSED: unknown"), "{faults:?}");
}
