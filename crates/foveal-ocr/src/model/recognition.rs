//! Recognises the letters in pictures of single lines.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_vision::Picture;
use rten::{NodeId, RunOptions, ThreadPool, Value};
use rten_onnx::onnx::{ModelProto, NodeProto};
use serde::Deserialize;

use super::files::damaged;

/// The network gives one answer for this many columns of its input.
const STRIDE: usize = 8;
/// Each column's answer has a number for every letter, so this bounds the memory.
const WIDEST_BATCH: usize = 768;
const NEARLY_CERTAIN: f32 = 0.9;
const POSSIBLE: f32 = 0.02;
const MOST_THREADS: usize = 4;
/// How the file declares its input's three channels and its height of 48, and the same with the height left open. The
/// network was trained on lower lines too, and those cost half as much.
const FIXED_HEIGHT: [u8; 8] = [0x0a, 2, 0x08, 3, 0x0a, 2, 0x08, 48];
const ANY_HEIGHT: [u8; 8] = [0x0a, 2, 0x08, 3, 0x0a, 2, 0x12, 0];

/// Lines are small, so it is quicker to give each thread lines of its own than to share the work on one.
static POOLS: LazyLock<Vec<Arc<ThreadPool>>> = LazyLock::new(|| {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    (0..count).map(|_| Arc::new(ThreadPool::with_num_threads(1))).collect()
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Letter {
    pub letter: char,
    /// Where it is, as a share of the picture's width.
    pub place: f32,
    pub probability: f32,
    /// It is a zero that the network might also have taken for a capital O. Many fonts draw the two alike.
    pub may_be_an_o: bool,
}

pub struct Recognizer {
    network: rten::Model,
    path: PathBuf,
    alphabet: Vec<char>,
    /// The values before and after the step that averages the rows. The file has that only for a height of 48.
    pooling: [NodeId; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Description {
    post_process: Decoding,
}

#[derive(Deserialize)]
struct Decoding {
    character_dict: Vec<String>,
}

impl Recognizer {
    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = std::fs::read(path).map_err(|error| damaged(path, error))?;
        if let Some(at) = bytes.windows(FIXED_HEIGHT.len()).rposition(|it| it == FIXED_HEIGHT) {
            bytes[at..][..ANY_HEIGHT.len()].copy_from_slice(&ANY_HEIGHT);
        }
        let graph = ModelProto::parse_buf(&bytes).map_err(|error| damaged(path, error))?.graph;
        let pooling = graph.and_then(|it| around_pooling(&it.node));
        let network = rten::Model::load(bytes).map_err(|error| damaged(path, error))?;
        let letters = match network.metadata().get("character") {
            Some(letters) => letters.lines().map(String::from).collect(),
            None => {
                let beside = path.with_file_name("inference.yml");
                let text = std::fs::read_to_string(&beside)
                    .map_err(|_| damaged(path, "it has no alphabet, nor an inference.yml beside it"))?;
                let description: Description = serde_saphyr::from_str(&text)
                    .map_err(|_| damaged(&beside, "it has no character_dict"))?;
                description.post_process.character_dict
            }
        };
        // The first class stands for no letter, and the last for a space.
        let letters = letters.iter().map(|it| it.chars().next().unwrap_or(' '));
        let alphabet = ['\0'].into_iter().chain(letters).chain([' ']).collect();
        let pooling = pooling
            .and_then(|[before, after]| Some([network.find_node(&before)?, network.find_node(&after)?]))
            .filter(|_| !network.input_ids().is_empty() && !network.output_ids().is_empty())
            .ok_or_else(|| damaged(path, "it is no PP-OCR model for recognition"))?;
        Ok(Self { network, path: path.into(), alphabet, pooling })
    }

    /// Each picture is resized to `height` and to the width that is given with it.
    pub fn read(&self, lines: &[(Picture, usize)], height: usize) -> Result<Vec<Vec<Letter>>> {
        // Lines go side by side, since the network is much quicker on one wide picture than on many narrow ones.
        let total: usize = lines.iter().map(|it| it.1).sum();
        let rounds = total.div_ceil(WIDEST_BATCH * POOLS.len());
        let share = total.div_ceil((rounds * POOLS.len()).max(1));
        let (mut batches, mut before) = (vec![Vec::new(); rounds * POOLS.len()], 0);
        for (at, (_, width)) in lines.iter().enumerate() {
            batches[(before + width / 2) / share].push(at);
            before += width;
        }
        batches.retain(|it| !it.is_empty());
        let next = AtomicUsize::new(0);
        let work = |pool: &Arc<ThreadPool>| {
            let mut done = Vec::new();
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let read = self.read_batch(&Vec::from_iter(batch.iter().map(|&at| &lines[at])), height, pool);
                done.extend(batch.iter().copied().zip(read.map_err(|error| damaged(&self.path, error))?));
            }
            Result::Ok(done)
        };
        let mut all = vec![Vec::new(); lines.len()];
        std::thread::scope(|scope| {
            for thread in Vec::from_iter(POOLS.iter().map(|pool| scope.spawn(|| pool.run(|| work(pool))))) {
                let done = thread.join().map_err(|_| damaged(&self.path, "it cannot be run"))??;
                done.into_iter().for_each(|(at, letters)| all[at] = letters);
            }
            Ok(all)
        })
    }

    fn read_batch(
        &self,
        lines: &[&(Picture, usize)],
        height: usize,
        pool: &Arc<ThreadPool>,
    ) -> Result<Vec<Vec<Letter>>, Box<dyn std::error::Error + Send + Sync>> {
        let resized = |(picture, width): &&(Picture, usize)| {
            picture.resized(Size { width: width.next_multiple_of(STRIDE) as u32, height: height as u32 })
        };
        let pictures = Vec::from_iter(lines.iter().map(resized));
        // It takes blue, green and red, in that order.
        let mut input = Vec::new();
        for (channel, y) in (0..3).rev().flat_map(|channel| (0..height as i32).map(move |y| (channel, y))) {
            input.extend(
                pictures.iter().flat_map(|it| it.row(y)).map(|pixel| f32::from(pixel[channel]) / 127.5 - 1.0),
            );
        }
        let run = |from: NodeId, value: Value, to: NodeId| {
            let mut options = RunOptions::default();
            options.thread_pool = Some(pool.clone());
            self.network.run_n(vec![(from, value.into())], [to], Some(options)).map(|[output]| output)
        };
        let input = Value::from_shape([1, 3, height, input.len() / 3 / height], input)?;
        let features = run(self.network.input_ids()[0], input, self.pooling[0])?;
        let ([count, channels, rows, columns], features) = features.into_shape_vec::<f32, 4>()?;
        let mean = |plane: &[f32], x: usize| {
            plane.chunks(columns).map(|row| row[2 * x] + row[2 * x + 1]).sum::<f32>() / (2 * rows) as f32
        };
        let pooled =
            features.chunks(rows * columns).flat_map(|plane| (0..columns / 2).map(move |x| mean(plane, x)));
        let pooled = Value::from_shape([count, channels, 1, columns / 2], pooled.collect())?;
        let output = run(self.pooling[1], pooled, self.network.output_ids()[0])?;
        let ([.., classes], probabilities) = output.into_shape_vec::<f32, 3>()?;
        if classes != self.alphabet.len() {
            return Err(
                format!("it knows {classes} letters, and its alphabet has {}", self.alphabet.len()).into()
            );
        }
        let mut rest = &probabilities[..];
        let own_part = |picture: &Picture| {
            let width = picture.width() as usize;
            Some(self.decode(rest.split_off(..width / STRIDE * classes)?, width))
        };
        Ok(pictures.iter().map(own_part).collect::<Option<_>>().ok_or("it gives too few answers")?)
    }

    /// A letter's class repeats for as long as the letter lasts.
    fn decode(&self, probabilities: &[f32], width: usize) -> Vec<Letter> {
        let (mut letters, mut last) = (Vec::<Letter>::new(), 0);
        let steps = Vec::from_iter(probabilities.chunks(self.alphabet.len()));
        let most_likely = |classes: &[f32], from: usize| {
            let by_comparing =
                || (from..classes.len()).max_by(|&a, &b| classes[a].total_cmp(&classes[b])).unwrap_or(0);
            classes[from..].iter().position(|&it| it > 0.5).map_or_else(by_comparing, |at| from + at)
        };
        for (step, classes) in steps.iter().enumerate() {
            let class = most_likely(classes, 0);
            // A letter that was nearly seen between two others may have been left out.
            if let Some(before) = letters.last_mut().filter(|_| class == 0 && classes[0] < NEARLY_CERTAIN) {
                let (rival, next) =
                    (most_likely(classes, 1), steps.get(step + 1).map(|it| most_likely(it, 0)));
                if rival != last && Some(rival) != next && self.alphabet[rival].is_alphanumeric() {
                    before.probability = before
                        .probability
                        .min(1.0 - 2.0 * classes[rival])
                        .max(0.5_f32.min(before.probability));
                }
            }
            match letters.last_mut() {
                _ if class == 0 => {}
                Some(same) if class == last => same.probability = same.probability.max(classes[class]),
                _ => letters.push(Letter {
                    letter: self.alphabet[class],
                    place: (step * STRIDE + STRIDE / 2) as f32 / width as f32,
                    probability: classes[class],
                    may_be_an_o: self.alphabet[class] == '0'
                        && self
                            .alphabet
                            .iter()
                            .zip(*classes)
                            .any(|(&other, &it)| other == 'O' && it >= POSSIBLE),
                }),
            }
            last = class;
        }
        letters
    }
}

/// Returns the names of the values before and after the pooling. Loading drops each step that only renames a value.
fn around_pooling(steps: &[NodeProto]) -> Option<[String; 2]> {
    let is = |step: &NodeProto, kind: &str| step.op_type.as_deref() == Some(kind);
    let pooling = steps.iter().rfind(|it| is(it, "AveragePool"))?;
    let renamed = |name: &&String| {
        steps.iter().find(|it| is(it, "Identity") && it.output.contains(name))?.input.first()
    };
    let before = std::iter::successors(pooling.input.first(), renamed).take(steps.len()).last()?;
    Some([before.clone(), pooling.output.first()?.clone()])
}
