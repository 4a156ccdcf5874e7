import hashlib
import secrets
from datetime import timedelta

from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from annotate import activity
from annotate.errors import DomainError
from annotate.models import Invitation, Member, User
from annotate.people.services import add_member


def pending() -> QuerySet[Invitation]:
    """An invitation ends with its sender's role, or a lead could keep a way back in."""
    return Invitation.objects.filter(
        used_by=None,
        expires_at__gt=timezone.now(),
        created_by__is_active=True,
        created_by__is_lead=True,
        project__is_archived=False,
    )


def find(token: str) -> Invitation | None:
    return pending().select_related("project").filter(token_digest=_digest(token)).first()


@transaction.atomic
def invite(
    lead: Member, role: str, *, days: int = 7, label: str = "", email: str = ""
) -> tuple[Invitation, str]:
    token = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        project=lead.project,
        token_digest=_digest(token),
        role=role,
        label=label,
        email=email,
        created_by=lead,
        expires_at=timezone.now() + timedelta(days=days),
    )
    activity.log(
        lead.project, lead, "invited", f"invited {_whom(invitation)} ({invitation.get_role_display()})"
    )
    return invitation, token


def send(invitation: Invitation, link: str) -> None:
    subject = " ".join(f"[Rashomon] Invitation to {invitation.project.name}".split())
    body = render_to_string("people/invitation_mail.txt", {"invitation": invitation, "link": link})
    try:
        send_mail(subject, body, None, [invitation.email])
    except OSError as error:
        raise DomainError(f"The e-mail could not be sent ({error}). Pass the link on yourself.") from None


@transaction.atomic
def revoke(lead: Member, invitation_id: int) -> None:
    lead.project.lock()
    if (invitation := pending().filter(project=lead.project, pk=invitation_id).first()) is None:
        raise DomainError("That invitation has been used, or has ended already.")
    invitation.expires_at = timezone.now()
    invitation.save()
    activity.log(lead.project, lead, "invited", f"revoked the invitation of {_whom(invitation)}")


@transaction.atomic
def accept(token: str, user: User) -> Member:
    if invitation := find(token):
        invitation.project.lock()
        invitation = find(token)  # somebody else may have been first
    if invitation is None:
        raise DomainError("This invitation has been used, or has expired.")
    if invitation.project.members.filter(user=user).exists():
        # Else a link meant for another could undo a rejection, or be used up by the lead who tries it.
        raise DomainError(f"{user.username} is in this project already. The link is still unused.")
    role = "lead" if invitation.role == Invitation.Role.LEAD else "annotator"
    approved = invitation.role == Invitation.Role.APPROVED
    invitation.used_by = add_member(
        invitation.project, user, role, approved=approved, actor=invitation.created_by
    )
    invitation.save()
    return invitation.used_by


def _whom(invitation: Invitation) -> str:
    return invitation.label or invitation.email or "someone"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
