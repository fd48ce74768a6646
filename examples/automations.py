"""`python automations.py URL` has Prefect post `{"text": ...}` to a chat webhook when a run fails."""

import sys

from prefect.automations import Automation
from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.events.actions import SendNotification
from prefect.events.schemas.automations import EventTrigger

from baseliner import connected

with connected():
    webhook = CustomWebhookNotificationBlock(
        name="baseliner", url=sys.argv[1], json_data={"text": "{{subject}} {{body}}"}
    )
    Automation(
        name="Tell us of failed runs",
        trigger=EventTrigger(
            expect={"prefect.flow-run.Failed", "prefect.flow-run.Crashed"},
            for_each={"prefect.resource.id"},
        ),
        actions=[
            SendNotification(
                block_document_id=webhook.save("baseliner", overwrite=True),
                subject="{{ flow_run.name }}: {{ flow_run.state.name }}.",
                body="{{ flow_run.state.message }}",
            )
        ],
    ).create()
