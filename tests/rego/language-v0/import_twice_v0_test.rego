# Two imports under one name, in Rego v0.
package import_twice_v0

import input.plan as plan
import input as plan

test_it { plan.size == 1 with input as {"size": 1} }
