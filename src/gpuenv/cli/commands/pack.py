from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.options import add_output
from gpuenv.cli.output import say, say_json, warn
from gpuenv.cli.plan_report import nvidia_licences
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.subjects import add_subject, subject_of
from gpuenv.deploy.image_tools import IMAGE_FORMATS
from gpuenv.support.files import typed_path
from gpuenv.support.wording import listed, size
from gpuenv.workflows.inputs import require_no_input
from gpuenv.workflows.pack import pack
from gpuenv.workflows.pack_image import pack_image


def configure(parser: ArgumentParser) -> None:
    add_subject(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the file to write")
    parser.add_argument(
        "--format",
        choices=("bundle", *IMAGE_FORMATS),
        default="bundle",
        help="a bundle to install from (the default), or an image to run from",
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it has other content")
    parser.add_argument("-y", "--yes", action="store_true", help="accepted, as in conda; pack asks nothing")
    add_output(parser)


def run(args: Namespace) -> int:
    output = typed_path(args.output)
    subject = subject_of(args)
    if args.force:
        require_no_input(output, *subject)
    with showing_progress(args) as progress:
        if args.format == "bundle":
            plan = pack(*subject, output, args.force, progress)
        else:
            plan = pack_image(*subject, args.format, output, args.force, progress)
    licences = nvidia_licences(plan)
    if args.json:
        say_json({**plan.to_json(), "licences": licences, "format": args.format, "path": str(output.absolute())})
        return 0
    warn(plan.warnings)
    wheels = len(plan.pypi) + len(plan.setup.wheel_files)
    say(f"Wrote {output}: {len(plan.packages)} conda packages, {wheels} from PyPI, {size(output.stat().st_size)}")
    if licences:
        say(f"Whether you may pass it on is up to NVIDIA's licences: {listed(licences)}")
    return 0
