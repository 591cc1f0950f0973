//! Lists drivers and devices, leaving out those that would kill or hang the program.

use crate::build::{Step, rehearse};
use crate::cl::{self, DeviceAddress, Platform, Route, Unusable};
use crate::error::warn;
use crate::opencl::Device;

/// Fails if `step` is not safe to take. That may move kernels to another accelerator, so it warns.
fn dare(step: Step, subject: &str) -> Result<(), Unusable> {
    rehearse(step)
        .map_err(|failure| Unusable::broken(subject, failure.ending.of("the driver")))
        .inspect_err(|problem| warn(format_args!("{problem}")))
}

fn each<T>(outcome: Result<Vec<T>, Unusable>) -> Vec<Result<T, Unusable>> {
    match outcome {
        Ok(all) => all.into_iter().map(Ok).collect(),
        Err(problem) => vec![Err(problem)],
    }
}

pub(super) fn platforms() -> Vec<Result<Platform, Unusable>> {
    if let Err(problem) = cl::check_for_library() {
        return vec![Err(problem)];
    }
    let Err(failure) = rehearse(Step::ListPlatforms(Route::Loader)) else {
        return each(Route::Loader.platforms());
    };
    let mut routes = Vec::new();
    for library in cl::installed_drivers()
        .into_iter()
        .flat_map(|driver| driver.library)
    {
        let route = Route::Library(library);
        if !routes.contains(&route) {
            routes.push(route);
        }
    }
    let list = |route: Route| {
        let dared = dare(Step::ListPlatforms(route.clone()), &route.subject());
        each(dared.and_then(|()| route.platforms()))
    };
    let mut found: Vec<_> = routes.into_iter().flat_map(list).collect();
    let cause = failure.ending.of("a driver");
    found.push(Err(Unusable::broken(&Route::Loader.subject(), cause)));
    found
}

/// The devices of the platform that has this `position` among all.
pub(super) fn devices(platform: &Platform, position: usize) -> Vec<Result<Device, Unusable>> {
    let dared = dare(Step::ListDevices(platform.address.clone()), &platform.name);
    let examine = |(index, id): (usize, Result<_, Unusable>)| {
        let (id, subject) = (id?, format!("device {index} of {}", platform.name));
        let address = DeviceAddress {
            platform: platform.address.clone(),
            index,
        };
        dare(Step::Examine(address.clone()), &subject)?;
        Ok(Device::new(
            id,
            address,
            platform.examine(id, [position, index])?,
        ))
    };
    let ids = each(dared.and_then(|()| platform.devices()));
    ids.into_iter().enumerate().map(examine).collect()
}
