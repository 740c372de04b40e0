//! Why a directive is not done.

use unmoor_api::Finding;
use unmoor_core::Work;

use super::report::DirectiveResult;

#[derive(Debug)]
pub enum Halt {
    Work(Work),
    Failed(String),
}

impl From<Box<Finding>> for Halt {
    fn from(finding: Box<Finding>) -> Halt {
        Halt::Work(Work::waiting(finding))
    }
}

impl From<Work> for Halt {
    fn from(work: Work) -> Halt {
        Halt::Work(work)
    }
}

impl From<String> for Halt {
    fn from(why: String) -> Halt {
        Halt::Failed(why)
    }
}

pub fn settle(outcome: Result<Work, Halt>) -> DirectiveResult {
    match outcome {
        Ok(work) | Err(Halt::Work(work)) => Ok(work),
        Err(Halt::Failed(why)) => Err(why),
    }
}
