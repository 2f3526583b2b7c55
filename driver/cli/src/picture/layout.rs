//! Placing the boxes as a tidy forest: subtrees are pushed together until their outlines meet.
//! A graph that is far from a forest goes on a ring.
//!
//! A general layered layout, such as that of layout-rs, cannot keep a left child on the left, and
//! lets a stray pointer move its target to another level. Both hide the shape of a faulty tree.

use std::f64::consts::{PI, TAU};

use super::geometry::{LINE_HEIGHT, Point, Rect, text_width};
use super::graph::{Graph, Node, Role};

pub const PADDING: f64 = 8.0;
pub const HEADER_HEIGHT: f64 = 22.0;
const SIBLING_GAP: f64 = 28.0;
const LEVEL_GAP: f64 = 46.0;
/// The width that an absent child takes, which pushes its sibling to its own side.
const EMPTY_WIDTH: f64 = 84.0;
/// A row of trees that grows wider than this continues below.
const MAX_ROW_WIDTH: f64 = 760.0;

/// How far a subtree reaches to the left and the right of its root, level by level.
type Contour = Vec<(f64, f64)>;

struct Placer<'g> {
    graph: &'g Graph,
    /// Of each box's centre, from that of the box above it.
    offsets: Vec<f64>,
    /// The room that the label of each box's branch needs.
    label_widths: Vec<f64>,
    boxes: Vec<Rect>,
}

/// The place of each box.
pub fn boxes(graph: &Graph) -> Vec<Rect> {
    if graph.is_web() {
        return ring(graph);
    }
    let count = graph.nodes.len();
    let mut placer = Placer {
        graph,
        offsets: vec![0.0; count],
        label_widths: vec![0.0; count],
        boxes: graph.nodes.iter().map(size).collect(),
    };
    let mut is_root = vec![true; count];
    for link in graph.links.iter().filter(|link| link.role == Role::Branch) {
        is_root[link.to] = false;
        placer.label_widths[link.to] = text_width(&link.text());
    }
    let (mut corner, mut bottom) = (Point::default(), 0.0_f64);
    for root in (0..count).filter(|&node| is_root[node]) {
        let contour = placer.arrange(root);
        let (left, right) = contour.iter().fold((0.0_f64, 0.0_f64), |all, level| {
            (all.0.min(level.0), all.1.max(level.1))
        });
        if corner.x > 0.0 && corner.x + right - left > MAX_ROW_WIDTH {
            corner = Point::new(0.0, bottom + LEVEL_GAP);
        }
        bottom = bottom.max(placer.place(root, Point::new(corner.x - left, corner.y)));
        corner.x += right - left + 2.0 * SIBLING_GAP;
    }
    placer.boxes
}

fn ring(graph: &Graph) -> Vec<Rect> {
    let sizes: Vec<Rect> = graph.nodes.iter().map(size).collect();
    let count = sizes.len().max(2) as f64;
    let diagonals = sizes.iter().map(|size| size.width().hypot(size.height()));
    let spacing = diagonals.fold(0.0, f64::max) + LEVEL_GAP + SIBLING_GAP;
    let radius = spacing / (2.0 * (PI / count).sin());
    let placed = |(index, size): (usize, &Rect)| {
        let (sin, cos) = (TAU * index as f64 / count).sin_cos();
        Rect::around(Point::new(sin, -cos) * radius, size.width(), size.height())
    };
    sizes.iter().enumerate().map(placed).collect()
}

fn size(node: &Node) -> Rect {
    let texts = node.cells.iter().map(|cell| &cell.text).chain([&node.name]);
    let width = texts.map(|text| text_width(text)).fold(0.0, f64::max);
    let body = match node.cells.len() {
        0 => 0.0,
        rows => rows as f64 * LINE_HEIGHT + PADDING,
    };
    Rect::around(
        Point::default(),
        width + 2.0 * PADDING,
        HEADER_HEIGHT + body,
    )
}

impl Placer<'_> {
    /// Sets the offsets of all below `node`.
    fn arrange(&mut self, node: usize) -> Contour {
        let half = self.boxes[node].width().max(self.label_widths[node]) / 2.0;
        let children = &self.graph.nodes[node].children;
        let mut contour = vec![(-half, half)];
        if children.iter().all(Option::is_none) {
            return contour;
        }
        let (mut row, mut shifts) = (Contour::new(), Vec::new());
        for child in children {
            let empty = || vec![(-EMPTY_WIDTH / 2.0, EMPTY_WIDTH / 2.0)];
            shifts.push(append(
                &mut row,
                &child.map_or_else(empty, |child| self.arrange(child)),
            ));
        }
        let middle = (shifts[0] + shifts[shifts.len() - 1]) / 2.0;
        for (child, shift) in children.iter().zip(shifts) {
            if let Some(child) = *child {
                self.offsets[child] = shift - middle;
            }
        }
        contour.extend(row.iter().map(|level| (level.0 - middle, level.1 - middle)));
        contour
    }

    /// Puts a tree's root at `top`, and gives the tree's lowest edge.
    fn place(&mut self, root: usize, top: Point) -> f64 {
        let (mut level, mut y) = (vec![(root, top.x)], top.y);
        while !level.is_empty() {
            let (mut next, mut bottom) = (Vec::new(), y);
            for (node, x) in level {
                let (width, height) = (self.boxes[node].width(), self.boxes[node].height());
                self.boxes[node] = Rect::around(Point::new(x, y + height / 2.0), width, height);
                bottom = bottom.max(y + height);
                let children = self.graph.nodes[node].children.iter().flatten();
                next.extend(children.map(|&child| (child, x + self.offsets[child])));
            }
            (level, y) = (next, bottom + LEVEL_GAP);
        }
        y - LEVEL_GAP
    }
}

/// Puts `tree` at the right of `row`, and gives where its root then is.
fn append(row: &mut Contour, tree: &Contour) -> f64 {
    let needed = row
        .iter()
        .zip(tree)
        .map(|(row, tree)| row.1 + SIBLING_GAP - tree.0);
    let shift = needed.fold(0.0, f64::max);
    for (depth, &(left, right)) in tree.iter().enumerate() {
        match row.get_mut(depth) {
            Some(level) => level.1 = right + shift,
            None => row.push((left + shift, right + shift)),
        }
    }
    shift
}
