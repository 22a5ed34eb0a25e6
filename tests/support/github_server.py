"""A loopback GitHub: issues, pull requests, comments, artifacts and statuses, as its REST API documents them."""

import re
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from model_server import ModelServer, Raw

TOKEN = "dummy-github-token"
REPOSITORY = "example-owner/example-repository"
BOT = {"user": {"login": "github-actions[bot]", "type": "Bot"}, "author_association": "NONE"}
STRANGER = {"user": {"login": "stranger", "type": "User"}, "author_association": "NONE"}


def refusal(status, message, **headers):
    return Raw(status, {"message": message}, {name.replace("_", "-"): value for name, value in headers.items()})


class GitHubServer(ModelServer):
    """`before` holds answers that are given, in turn, instead of the real ones. None lets a request through."""

    def __init__(self):
        super().__init__()
        self.issues, self.comments, self.before = [], [], []
        self.author, self.read_only = BOT, False
        # By the number of a pull request: a function that gives it. By the id of a job: its artifact and the zip.
        self.pulls, self.artifacts, self.rights, self.statuses = {}, {}, {}, {}
        self._seconds = count()
        self.answer = lambda seen: (self.before.pop(0) if self.before else None) or self.route(seen)

    @property
    def hooks(self):
        return [seen.body for seen in self.requests if seen.path.startswith("/hook/")]

    def now(self):
        return "2030-01-01T00:{:02}:{:02}Z".format(*divmod(next(self._seconds), 60))

    def add_issue(self, **fields):
        number = len(self.issues) + 1
        place = {"id": 9000 + number, "number": number, "html_url": f"{self.url}/issues/{number}"}
        self.issues.append({"title": "other", "body": None, "state": "open", **place, **self.author, **fields})
        return self.issues[-1]

    def add_comment(self, issue, **fields):
        number = len(self.comments) + 1
        place = {"id": number, "issue": issue, "html_url": f"{self.url}/issues/{issue}#issuecomment-{number}"}
        self.comments.append({**place, "created_at": self.now(), **self.author, **fields})
        return self.comments[-1]

    def route(self, seen):
        if seen.path.startswith("/hook/"):
            return Raw(200, "ok")
        if seen.path.startswith("/storage/"):
            content = self.artifacts[int(seen.path.removeprefix("/storage/"))][1]
            return Raw(401, "a signed address takes no token") if "authorization" in seen.headers else Raw(200, content)
        if seen.headers.get("authorization") != f"Bearer {TOKEN}":
            return refusal(401, "Bad credentials")
        if seen.path == "/api/v3/user" and self.author is not BOT:
            return Raw(200, self.author["user"])
        if seen.path == "/api/v3/user" or (self.read_only and seen.method != "GET"):
            return refusal(403, "Resource not accessible by integration", x_ratelimit_remaining=999)
        if seen.method != "GET" and (len(seen.body.get("body", "")) > 65_536 or len(seen.body.get("title", "")) > 256):
            return refusal(422, "Validation Failed")

        url = urlsplit(seen.path)
        query, path = dict(parse_qsl(url.query)), url.path.removeprefix(f"/api/v3/repos/{REPOSITORY}/")
        match seen.method, path.split("/"):
            case "GET", ["collaborators", login, "permission"]:
                return Raw(200, {"permission": self.rights.get(login, "read")})
            case "POST", ["statuses", commit] if len(seen.body["description"]) <= 140:
                self.statuses[commit] = seen.body
                return Raw(201, {"id": 1})
        number = int(found[0]) if (found := re.search(r"\d+", path)) else 0
        match seen.method, re.sub(r"\d+", "N", path):
            case "GET", "issues":
                issues = [issue for issue in self.issues if query.get("state", "open") in ("all", issue["state"])]
                return self.page(issues if query.get("direction") == "asc" else issues[::-1], url.path, query)
            case "POST", "issues":
                return Raw(201, self.add_issue(**seen.body))
            case "PATCH", "issues/N":
                self.issues[number - 1] |= seen.body
                return Raw(200, self.issues[number - 1])
            case "GET", "issues/N/comments" if number <= len(self.issues):
                return self.page([each for each in self.comments if each["issue"] == number], url.path, query)
            case "POST", "issues/N/comments" if number <= len(self.issues):
                return Raw(201, self.add_comment(number, **seen.body))
            case "GET", "pulls/N" if number in self.pulls:
                return Raw(200, self.pulls[number]())
            case "GET", "actions/runs/N/artifacts" if number in self.artifacts:
                return Raw(200, {"total_count": 1, "artifacts": [self.artifacts[number][0]]})
            case "GET", "actions/artifacts/N/zip" if number in self.artifacts:
                return Raw(302, "", {"location": f"{self.url}/storage/{number}"})
            case "PATCH", "issues/comments/N":
                self.comments[number - 1] |= seen.body
                return Raw(200, self.comments[number - 1])
        return refusal(404, "Not Found")

    def page(self, items, path, query):
        size, page = min(100, int(query.get("per_page", 30))), int(query.get("page", 1))
        link = f'<{self.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return Raw(200, items[(page - 1) * size : page * size], {"link": link} if page * size < len(items) else {})


def serving(project):
    """A fixture: a server that `project` is pointed at. The webhook is at /hook/, on the same port."""
    with GitHubServer() as running:
        project.env |= {
            "GITHUB_API_URL": f"{running.url}/api/v3",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
            "SNAPGOLD_WEBHOOK_URL": f"{running.url}/hook/dummy_secret",
        }
        yield running
        running.shutdown()
