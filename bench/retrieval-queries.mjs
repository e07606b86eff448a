// Model-labelled requests, each with the operations that answering it takes, lookups included.
// A line is `request | operation; operation`, and `{}` stands for any placeholder.

export const ASANA = `
Mark the task "Write launch post" as complete | GET /workspaces/{}/tasks/search; PUT /tasks/{}
Comment on the Budget Review task that it is approved | GET /workspaces/{}/tasks/search; POST /tasks/{}/stories
What sections does the Roadmap project have? | GET /workspaces/{}/projects/search; GET /projects/{}/sections
Create a tag called urgent and put it on a task | POST /tags; POST /tasks/{}/addTag
Who is on the design team? | GET /workspaces/{}/teams; GET /teams/{}/users
Delete the webhook that points at staging | GET /webhooks; DELETE /webhooks/{}
Make a copy of the Onboarding project | GET /workspaces/{}/projects/search; POST /projects/{}/duplicate
Which workspaces am I in? | GET /workspaces
Log two hours against a task | GET /tasks; POST /tasks/{}/time_tracking_entries
Add a project to the growth portfolio | GET /portfolios; GET /projects; POST /portfolios/{}/addItem
Rename a goal | GET /goals; PUT /goals/{}
Break a task into subtasks | GET /tasks; POST /tasks/{}/subtasks
Invite a colleague to the workspace | GET /workspaces; POST /workspaces/{}/addUser
Start a new project from a template | GET /project_templates; POST /project_templates/{}/instantiateProject
What files are attached to this task? | GET /attachments
Move a task to the Done section | GET /projects/{}/sections; POST /sections/{}/addTask
Approve the pending access request | GET /access_requests; POST /access_requests/{}/approve
How many tasks are left in a project? | GET /projects; GET /projects/{}/task_counts
Remove a custom field from the workspace | GET /workspaces/{}/custom_fields; DELETE /custom_fields/{}
Post a status update and then list the members of the project | POST /status_updates; GET /projects/{}/project_memberships`;

export const KOMGA = `
Scan the Manga library for new files | GET /api/v1/libraries; POST /api/v1/libraries/{}/scan
Mark the series Saga as read | POST /api/v1/series/list; POST /api/v1/series/{}/read-progress
Change my password | PATCH /api/v2/users/me/password
Revoke one of my API keys | GET /api/v2/users/me/api-keys; DELETE /api/v2/users/me/api-keys/{}
Which books are in my summer read list? | GET /api/v1/readlists; GET /api/v1/readlists/{}/books
Fix the title of a book | POST /api/v1/books/list; PATCH /api/v1/books/{}/metadata
Upload a new poster for a collection | GET /api/v1/collections; POST /api/v1/collections/{}/thumbnails
Remove the user called guest | GET /api/v2/users; DELETE /api/v2/users/{}
What series were added recently? | GET /api/v1/series/new
Download the book that comes after this one | GET /api/v1/books/{}/next; GET /api/v1/books/{}/file
Are there duplicate books? | GET /api/v1/books/duplicates
Empty the trash of every library | GET /api/v1/libraries; POST /api/v1/libraries/{}/empty-trash
When did a user last log in? | GET /api/v2/users; GET /api/v2/users/{}/authentication-activity/latest
Create a collection of series | POST /api/v1/series/list; POST /api/v1/collections
Show the first page of a book | POST /api/v1/books/list; GET /api/v1/books/{}/pages/{}`;

export const DIGITALOCEAN = `
Reboot the droplet named web-1 | GET /v2/droplets; POST /v2/droplets/{}/actions
Add an A record to example.com | GET /v2/domains; POST /v2/domains/{}/records
Download the kubeconfig of the production cluster | GET /v2/kubernetes/clusters; GET /v2/kubernetes/clusters/{}/kubeconfig
How much do I owe this month? | GET /v2/customers/my/balance
Get last month's invoice as a PDF | GET /v2/customers/my/invoices; GET /v2/customers/my/invoices/{}/pdf
Take a snapshot of a block storage volume | GET /v2/volumes; POST /v2/volumes/{}/snapshots
Put a droplet behind the load balancer | GET /v2/load_balancers; GET /v2/droplets; POST /v2/load_balancers/{}/droplets
Remove my old SSH key | GET /v2/account/keys; DELETE /v2/account/keys/{}
Resize the database cluster | GET /v2/databases; PUT /v2/databases/{}/resize
Open port 443 with a firewall rule | GET /v2/firewalls; POST /v2/firewalls/{}/rules
Roll back an app to an earlier deployment | GET /v2/apps; GET /v2/apps/{}/deployments; POST /v2/apps/{}/rollback
Purge the CDN cache | GET /v2/cdn/endpoints; DELETE /v2/cdn/endpoints/{}/cache
Which regions and sizes are available? | GET /v2/regions; GET /v2/sizes
Create a user in a database and reset its password | GET /v2/databases; POST /v2/databases/{}/users; POST /v2/databases/{}/users/{}/reset_auth
Delete an uptime check | GET /v2/uptime/checks; DELETE /v2/uptime/checks/{}`;

// The two below were written after the ranking, and played no part in it.

export const AIRFLOW = `
Run the nightly_etl DAG now | GET /api/v2/dags; POST /api/v2/dags/{}/dagRuns
Why did a task fail in yesterday's run? Show its log | GET /api/v2/dags/{}/dagRuns; GET /api/v2/dags/{}/dagRuns/{}/taskInstances; GET /api/v2/dags/{}/dagRuns/{}/taskInstances/{}/logs/{}
Stop the backfill that is in progress | GET /api/v2/backfills; PUT /api/v2/backfills/{}/cancel
Give the default pool more slots | GET /api/v2/pools; PATCH /api/v2/pools/{}
Is the scheduler healthy? | GET /api/v2/monitor/health
Which DAG files could not be imported? | GET /api/v2/importErrors
Remove the old Postgres connection | GET /api/v2/connections; DELETE /api/v2/connections/{}
Show the source code of a DAG | GET /api/v2/dags; GET /api/v2/dagSources/{}
Pause the reporting DAG | GET /api/v2/dags; PATCH /api/v2/dags/{}
Store a new variable and list all variables | POST /api/v2/variables; GET /api/v2/variables
Materialize the sales asset | GET /api/v2/assets; POST /api/v2/assets/{}/materialize
Clear a failed run so that it is tried again | GET /api/v2/dags/{}/dagRuns; POST /api/v2/dags/{}/dagRuns/{}/clear`;

export const DISCORD = `
Send a message to the general channel | GET /guilds/{}/channels; POST /channels/{}/messages
Ban a spammer from my guild | GET /users/@me/guilds; GET /guilds/{}/members/search; PUT /guilds/{}/bans/{}
Give a member the moderator role | GET /guilds/{}/members; GET /guilds/{}/roles; PUT /guilds/{}/members/{}/roles/{}
Pin the last message in a channel | GET /channels/{}/messages; PUT /channels/{}/messages/pins/{}
React to a message with a thumbs up | GET /channels/{}/messages; PUT /channels/{}/messages/{}/reactions/{}/@me
Who is coming to the scheduled event? | GET /guilds/{}/scheduled-events; GET /guilds/{}/scheduled-events/{}/users
Leave one of my guilds | GET /users/@me/guilds; DELETE /users/@me/guilds/{}
Make an invite link for a channel | GET /guilds/{}/channels; POST /channels/{}/invites
Rename a custom emoji of the guild | GET /guilds/{}/emojis; PATCH /guilds/{}/emojis/{}
Which threads are active? | GET /guilds/{}/threads/active
End the poll early | GET /channels/{}/messages; POST /channels/{}/polls/{}/expire
Kick someone from the server | GET /guilds/{}/members; DELETE /guilds/{}/members/{}`;

export const GITHUB = `
Open an issue about the crash on start-up | POST /repos/{}/{}/issues
Merge the pull request that fixes the login bug | GET /repos/{}/{}/pulls; PUT /repos/{}/{}/pulls/{}/merge
Re-run the failed jobs of the last workflow run | GET /repos/{}/{}/actions/runs; POST /repos/{}/{}/actions/runs/{}/rerun-failed-jobs
Which repositories have I starred? | GET /user/starred
Add the label "bug" to an issue | GET /repos/{}/{}/issues; POST /repos/{}/{}/issues/{}/labels
Upload a binary to the latest release | GET /repos/{}/{}/releases/latest; POST /repos/{}/{}/releases/{}/assets
Who is in the Platform team? | GET /orgs/{}/teams; GET /orgs/{}/teams/{}/members
Find repositories about machine learning | GET /search/repositories
Protect the main branch | PUT /repos/{}/{}/branches/{}/protection
Delete the repository webhook that points at staging | GET /repos/{}/{}/hooks; DELETE /repos/{}/{}/hooks/{}
Ask a colleague to review a pull request | GET /repos/{}/{}/pulls; POST /repos/{}/{}/pulls/{}/requested_reviewers
Dismiss a Dependabot alert | GET /repos/{}/{}/dependabot/alerts; PATCH /repos/{}/{}/dependabot/alerts/{}
Mark all my notifications as read | PUT /notifications
Fork a repository and list its branches | POST /repos/{}/{}/forks; GET /repos/{}/{}/branches
Which files did this pull request change? | GET /repos/{}/{}/pulls/{}/files
Comment on the issue and then close it | POST /repos/{}/{}/issues/{}/comments; PATCH /repos/{}/{}/issues/{}
Remove one of my SSH keys | GET /user/keys; DELETE /user/keys/{}
Stop my codespace | GET /user/codespaces; POST /user/codespaces/{}/stop
Invite someone to the organization | POST /orgs/{}/invitations
Read the README of a repository | GET /repos/{}/{}/readme`;

export const SLACK = `
Send a message to the general channel | GET /conversations.list; POST /chat.postMessage
Invite a colleague to a channel | GET /users.list; POST /conversations.invite
Archive the old launch channel | GET /conversations.list; POST /conversations.archive
Remind me to call the bank tomorrow | POST /reminders.add
Who has this email address? | GET /users.lookupByEmail
React to a message with a thumbs up | POST /reactions.add
Show the replies in a thread | GET /conversations.replies
Turn on do not disturb for an hour | POST /dnd.setSnooze
Upload a file and then pin the message | POST /files.upload; POST /pins.add
Cancel a scheduled message | GET /chat.scheduledMessages.list; POST /chat.deleteScheduledMessage
Change the topic of a channel | POST /conversations.setTopic
Who is in the Design user group? | GET /usergroups.list; GET /usergroups.users.list`;
