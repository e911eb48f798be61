//! Tarjan's strongly connected components, without recursion.

const UNSEEN: usize = usize::MAX;

/// The components, callees first, and the component of each function.
pub(super) fn find(outgoing: &[Vec<usize>], calls: &[[usize; 2]]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let (mut components, mut component_of) = (Vec::new(), vec![UNSEEN; outgoing.len()]);
    // By function: the earliest place in `open` that it is known to reach.
    let mut reach = vec![UNSEEN; outgoing.len()];
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for start in 0..outgoing.len() {
        let mut next = (reach[start] == UNSEEN).then_some(start);
        loop {
            if let Some(function) = next.take() {
                reach[function] = open.len();
                path.push((function, open.len(), 0));
                open.push(function);
            }
            let Some(&mut (function, place, ref mut done)) = path.last_mut() else { break };
            match outgoing[function].get(*done).map(|&call| calls[call][1]) {
                Some(callee) if reach[callee] == UNSEEN => next = Some(callee),
                Some(callee) => {
                    *done += 1;
                    if component_of[callee] == UNSEEN {
                        reach[function] = reach[function].min(reach[callee]);
                    }
                }
                None => {
                    path.pop();
                    if reach[function] == place {
                        open[place..].iter().for_each(|&it| component_of[it] = components.len());
                        components.push(open.split_off(place));
                    }
                }
            }
        }
    }
    (components, component_of)
}
